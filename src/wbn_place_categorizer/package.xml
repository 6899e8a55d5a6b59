<?xml version="1.0"?>
<package format="3">
  <name>wbn_place_categorizer</name>
  <version>0.2.0</version>
  <description>Tells what kind of room a camera sees, with Weighted Batch Normalization</description>
  <maintainer email="maintainers@placewise.invalid">Placewise maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>placewise_core</exec_depend>
  <exec_depend>placewise_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>python3-tqdm</exec_depend>
  <!-- From pip, as in pyproject.toml: timm, torch, torchvision, transformers -->

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
