"""Gazebo worlds, their recorder and relay, and a robot that replays a recording."""

from pathlib import Path

SAMPLE = Path(__file__).parent / "sample"  # from `placewise sim record --seed 0`
