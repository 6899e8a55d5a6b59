<?xml version="1.0"?>
<package format="3">
  <name>pole_nbv_planner</name>
  <version>0.2.0</version>
  <description>Detects poles and plans where a lost robot should look next</description>
  <maintainer email="maintainers@placewise.invalid">Placewise maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>placewise_core</exec_depend>
  <exec_depend>placewise_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>python3-tqdm</exec_depend>
  <!-- From pip, as in pyproject.toml: gymnasium, timm, torch -->

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
