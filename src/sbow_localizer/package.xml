<?xml version="1.0"?>
<package format="3">
  <name>sbow_localizer</name>
  <version>0.2.0</version>
  <description>Finds a camera on a map from another season or light, with a spatial bag of words</description>
  <maintainer email="maintainers@placewise.invalid">Placewise maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>action_msgs</exec_depend>
  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>placewise_core</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>placewise_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>python3-tqdm</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
