cmake_minimum_required(VERSION 3.16)
project(placewise_msgs)

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(std_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME}
  action/Relocalize.action
  msg/LocalizationStatus.msg
  msg/PlaceCategory.msg
  msg/Pole.msg
  msg/PoleLandmarks.msg
  DEPENDENCIES std_msgs
)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
