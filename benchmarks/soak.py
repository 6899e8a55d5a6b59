"""Runs the nodes for a long time at 30 Hz, with corrupt frames, clock jumps and camera restarts.

./run python benchmarks/soak.py [--minutes 30]
"""

import argparse
import math
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
import psutil
from geometry_msgs.msg import PoseWithCovarianceStamped, Twist
from nav_msgs.msg import Odometry
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from placewise.bench.material import VGA, Material, enlarged
from placewise_core import serializing
from placewise_core.images import encode_jpeg
from placewise_core.messages import nanoseconds, planar_pose
from placewise_core.recordings.folder import ImageFolder
from placewise_core.ros import topics
from placewise_core.ros.process import ros_context
from placewise_msgs.msg import LocalizationStatus
from placewise_sim import SAMPLE
from placewise_sim.isolation import isolate
from placewise_sim.processes import running
from sbow_localizer.scoring import MAX_YAW_ERROR

RATE, REPEATS = 30, 3  # each recorded frame is sent three times
CORRUPT_SHARE, LATE_SHARE = 0.02, 0.005
JUMP_SECONDS, RESTART_SECONDS, WARM_UP_SECONDS = 40, 30, 120
TOLERANCE = 1.5  # metres


class Robot(Node):
    def __init__(self) -> None:
        super().__init__("soak")
        self.counts, self.truths, self.worst = Counter(), {}, 0.0
        self._random, self._camera = random.Random(0), None
        self._frames = [enlarged(frame, VGA) for frame in ImageFolder(SAMPLE / "dusk")]
        self._jpegs = [encode_jpeg(frame.image, 90) for frame in self._frames]
        self._step, self._time, self._silent = 0, 10**15, 0
        self._odometry = self.create_publisher(Odometry, topics.ODOMETRY, 10)
        self._info = self.create_publisher(CameraInfo, topics.CAMERA_INFO, 10)
        self.create_subscription(PoseWithCovarianceStamped, topics.POSE, self._on_pose, 100)
        self.create_subscription(
            LocalizationStatus, topics.STATUS, lambda _: self.counts.update(["processed"]), 100
        )
        self.create_subscription(Twist, topics.VELOCITY, lambda _: self.counts.update(["commands"]), 100)
        self._restart()

    def tick(self) -> None:
        """Each lap's end, and each jump of the clock, also carries the robot elsewhere."""
        if self._chance(1 / (RATE * JUMP_SECONDS)):
            self._time += self._random.choice([-1, 1]) * int(10 ** self._random.uniform(9.3, 12.5))
            self._step = self._random.randrange(REPEATS * len(self._frames))
            self.counts["clock jumps"] += 1
        if self._chance(1 / (RATE * RESTART_SECONDS)):
            self._restart()
        self._step, self._time = self._step + 1, self._time + 10**9 // RATE
        index = self._step // REPEATS % len(self._frames)
        frame = self._frames[index]
        self._odometry.publish(serializing.odometry(self._time, frame.odometry, "base_link").data)
        self._silent -= 1
        if self._silent < 0:
            self._info.publish(serializing.camera_info(self._time, frame.camera).data)
            self._publish(index)

    def _publish(self, index: int) -> None:
        stamp, image, jpeg = self._time, self._frames[index].image, self._jpegs[index]
        self.counts["sent"] += 1
        if self._chance(LATE_SHARE):
            stamp -= self._random.randrange(10**8, 10**10)
            self.counts["late"] += 1
        self.truths[stamp] = self._frames[index].true_pose
        if self._chance(CORRUPT_SHARE):
            noise = np.random.default_rng(self._step).integers(0, 256, image.shape, np.uint8)
            image = self._random.choice([image[:0], noise])
            jpeg = self._random.choice([b"", jpeg[: len(jpeg) // 2], self._random.randbytes(5000)])
            self.counts["corrupt"] += 1
        message = (
            serializing.image(stamp, image)
            if self._camera.msg_type is Image
            else serializing.jpeg(stamp, jpeg)
        )
        self._camera.publish(message.data)

    def _restart(self) -> None:
        """It comes back after up to 5 s, raw or compressed, reliable or not."""
        if self._camera:
            self.destroy_publisher(self._camera)
            self.counts["camera restarts"] += 1
        kind, topic = self._random.choice([(Image, topics.IMAGE), (CompressedImage, topics.COMPRESSED)])
        self._camera = self.create_publisher(kind, topic, self._random.choice([10, qos_profile_sensor_data]))
        self._silent = self._random.randrange(5 * RATE)

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def _on_pose(self, message: PoseWithCovarianceStamped) -> None:
        pose, truth = planar_pose(message.pose.pose), self.truths[nanoseconds(message.header.stamp)]
        self.worst = max(self.worst, pose.distance_to(truth))
        self.counts["poses"] += 1
        self.counts["wrong poses"] += (
            pose.distance_to(truth) > TOLERANCE or pose.angle_to(truth) > MAX_YAW_ERROR
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    ticks = math.ceil(parser.parse_args().minutes * 60 * RATE)
    isolate()
    with tempfile.TemporaryDirectory() as folder, ros_context([]):
        day, log = ImageFolder(SAMPLE / "day"), Path(folder, "nodes.log")
        site = Material(day, day, Path(folder), "auto", 0).map_file(len(day))
        robot, executor, memory = Robot(), SingleThreadedExecutor(), []
        executor.add_node(robot)
        with running([sys.executable, "-m", "placewise", "nodes", "--map", str(site)], log) as nodes:
            start = time.monotonic()
            for tick in range(ticks):
                robot.tick()
                while (left := start + tick / RATE - time.monotonic()) > 0:
                    executor.spin_once(left)
                if nodes.poll() is not None:
                    sys.exit(f"the nodes have crashed:\n{log.read_text()[-2000:]}")
                if tick % RATE == 0 and tick >= min(WARM_UP_SECONDS * RATE, ticks // 2):
                    held = psutil.Process(nodes.pid).memory_info()
                    memory.append(
                        (held.rss - held.shared) / 1e6
                    )  # the kernel may drop pages of files at will
    print(", ".join(f"{name}: {robot.counts[name]}" for name in sorted({*robot.counts, "commands"})))
    print(f"no crash; the worst pose is {robot.worst:.2f} m out")
    first, last = (np.median(part) for part in np.array_split(memory, 10)[::9])
    print(
        f"own memory: {first:.0f} MB in the first tenth, {last:.0f} MB in the last ({last / first - 1:+.1%})"
    )
    print(f"least and most: {min(memory):.0f} and {max(memory):.0f} MB")


if __name__ == "__main__":
    main()
