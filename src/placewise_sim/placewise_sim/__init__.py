"""A Gazebo world, its recorder, and a robot that replays a recording."""

from pathlib import Path

SAMPLE = Path(__file__).parent / "sample"  # from `placewise sim record --seed 0`
