"""Gazebo worlds, their recorder and relay, and a robot that replays a recording."""

from pathlib import Path

SAMPLE = Path(__file__).parent / "sample"  # from `placewise sim record --seed 0`
MAP_NAME, WORLD_FILE = "day.map", Path("placewise_world", "world.sdf")  # in the output of `placewise sim`
MOUNTS = {"camera_link": (0.0, 0.0, 1.2), "laser": (0.1, 0.0, 0.25)}  # on the robot's base; both face forward
