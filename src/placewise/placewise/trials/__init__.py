"""Closed-loop trials of the planners in Gazebo."""
