"""A Gazebo world, its recorder, and a robot that replays a recording."""
