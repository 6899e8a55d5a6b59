<?xml version="1.0"?>
<package format="3">
  <name>placewise_core</name>
  <version>0.2.0</version>
  <description>Frames, recordings, the shared trunk, the inference runtime and the node base of Placewise</description>
  <maintainer email="maintainers@placewise.invalid">Placewise maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>
  <exec_depend>python3-natsort</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>python3-pil</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>python3-tqdm</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <!-- From pip, as in pyproject.toml: huggingface-hub, openvino, rosbags, safetensors, threadpoolctl, timm, torch -->

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
