"""Runs a headless Gazebo server and talks to the robot in it."""

import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from queue import SimpleQueue

import numpy as np
from gz.msgs11.image_pb2 import Image
from gz.msgs11.odometry_pb2 import Odometry
from gz.msgs11.twist_pb2 import Twist
from gz.transport14 import Node

from placewise_core.geometry import Pose
from placewise_core.messages import planar_pose
from placewise_core.odometry import OdometryTrack


@contextmanager
def gazebo_server(world: Path) -> Iterator[None]:
    """The server's output goes to a log file beside the world."""
    command = ["gz", "sim", "-s", "-r", "--headless-rendering", str(world)]
    with world.with_suffix(".log").open("w") as log:
        server = subprocess.Popen(command, stdout=log, stderr=log, stdin=subprocess.DEVNULL)
    try:
        yield
    finally:
        server.kill()
        server.wait()


def _seconds(message: Image | Odometry) -> float:
    return float(message.header.stamp.sec + message.header.stamp.nsec * 1e-9)


class GazeboRobot:
    """`steer` turns the true pose into a forward speed and a rate of turn."""

    def __init__(self, steer: Callable[[Pose], tuple[float, float]]) -> None:
        self.images: SimpleQueue[tuple[float, np.ndarray]] = SimpleQueue()
        self.odometry, self.truth = OdometryTrack(), OdometryTrack()
        self._steer = steer
        self._seeing = threading.Event()
        self._node = Node()
        self._commands = self._node.advertise("/cmd_vel", Twist)
        self._node.subscribe(Image, "/camera", self._on_image)
        self._node.subscribe(Odometry, "/odom", lambda m: self.odometry.add(_seconds(m), planar_pose(m.pose)))
        self._node.subscribe(Odometry, "/ground_truth", self._on_truth)

    def close(self) -> None:
        for topic in self._node.subscribed_topics():
            self._node.unsubscribe(topic)

    def _on_image(self, message: Image) -> None:
        rgb = np.frombuffer(message.data, np.uint8).reshape(message.height, message.width, 3)
        self.images.put((_seconds(message), rgb[..., ::-1]))
        self._seeing.set()

    def _on_truth(self, message: Odometry) -> None:
        pose = planar_pose(message.pose)
        self.truth.add(_seconds(message), pose)
        if self._seeing.is_set():
            command = Twist()
            command.linear.x, command.angular.z = self._steer(pose)
            self._commands.publish(command)
