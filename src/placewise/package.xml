<?xml version="1.0"?>
<package format="3">
  <name>placewise</name>
  <version>0.2.0</version>
  <description>The Placewise command line, its three nodes in one process, and launch files</description>
  <maintainer email="maintainers@placewise.invalid">Placewise maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>placewise_core</exec_depend>
  <exec_depend>placewise_msgs</exec_depend>
  <exec_depend>placewise_sim</exec_depend>
  <exec_depend>pole_nbv_planner</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sbow_localizer</exec_depend>
  <exec_depend>wbn_place_categorizer</exec_depend>
  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>python3-jinja2</exec_depend>
  <exec_depend>python3-matplotlib</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>python3-pil</exec_depend>
  <exec_depend>python3-psutil</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>python3-tqdm</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
