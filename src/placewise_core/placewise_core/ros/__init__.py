"""The only part of core that imports ROS."""
