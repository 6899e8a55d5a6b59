# Name one service: docker compose -f docker/compose.yaml up cpu
name: placewise

x-robot: &robot
  # DDS finds the robot's other nodes by multicast, and passes images through shared memory.
  network_mode: host
  ipc: host
  user: ${PLACEWISE_USER:-1000:1000}  # shared memory works only among processes of one user
  environment:
    - ROS_AUTOMATIC_DISCOVERY_RANGE
    - ROS_DOMAIN_ID
    - ROS_LOCALHOST_ONLY
  volumes:
    - ${PLACEWISE_DATA:?set it to the absolute path of the folder with your map}:/data
    - cache:/cache
  command: ros2 launch placewise robot.launch.py map:=/data/${PLACEWISE_MAP:-site.map} ${PLACEWISE_ARGUMENTS:-}

services:
  cpu:
    <<: *robot
    profiles: [cpu]
    build:
      context: ..
      dockerfile: docker/cpu.Dockerfile
      args:
        PIP_EXTRA_INDEX_URL: ${PLACEWISE_TORCH_INDEX:-}
        ROS_DISTRO: ${PLACEWISE_ROS:-jazzy}

  nvidia:
    <<: *robot
    profiles: [nvidia]
    runtime: nvidia
    build:
      context: ..
      dockerfile: docker/nvidia.Dockerfile
      args:
        BASE: ${PLACEWISE_BASE:-ubuntu:24.04}
        ROS_DISTRO: ${PLACEWISE_ROS:-jazzy}

volumes:
  cache:
