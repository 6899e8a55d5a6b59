"""Plays Gardens Point by night into the three nodes, over DDS, with a map made by day.

./run python benchmarks/live.py DATA
"""

import argparse
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import rclpy
from geometry_msgs.msg import PoseWithCovarianceStamped

from placewise.supervision import PER_FRAME
from placewise_core.messages import seconds
from placewise_core.recordings.folder import ImageFolder
from placewise_core.ros import topics
from placewise_core.ros.process import ros_context
from placewise_sim.isolation import isolate

PLACEWISE = [sys.executable, "-m", "placewise"]


def listen(map_path: Path, recording: Path) -> dict[str, list]:
    heard = defaultdict(list)
    with ros_context([]), subprocess.Popen([*PLACEWISE, "nodes", "--map", map_path]) as nodes:
        try:
            probe = rclpy.create_node("probe")
            for topic, kind in (PER_FRAME | {topics.POSE: PoseWithCovarianceStamped}).items():
                probe.create_subscription(kind, topic, heard[topic].append, 100)
            player = subprocess.Popen([*PLACEWISE, "bag", "play", recording, "--fps", "5"])
            while player.poll() is None:
                rclpy.spin_once(probe, timeout_sec=0.1)
        finally:
            nodes.terminate()
    return heard


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    route = parser.parse_args().data / "gardens_point"
    night = ImageFolder(route / "night_right")
    isolate()
    with tempfile.TemporaryDirectory() as folder:
        map_path = Path(folder) / "day.map"
        subprocess.run([*PLACEWISE, "map", "build", route / "day_right", "-o", map_path], check=True)
        heard = listen(map_path, night.path)
    for topic in (topics.CATEGORY, topics.LANDMARKS, topics.STATUS):
        print(f"{topic}: {len(heard[topic])} of {len(night)} frames")
    errors = np.full(len(night), np.nan)
    for pose in heard[topics.POSE]:
        frame = np.abs(np.subtract(night.stamps, seconds(pose.header.stamp))).argmin()
        errors[frame] = abs(pose.pose.pose.position.x - frame)
    print(f"{(errors <= 2).mean():.1%} get a pose within 2 keyframes, {(errors > 5).sum()} more than 5 out")


if __name__ == "__main__":
    main()
