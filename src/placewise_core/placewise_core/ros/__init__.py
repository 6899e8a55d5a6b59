"""The only part of core that imports ROS, which `topics` does not."""
