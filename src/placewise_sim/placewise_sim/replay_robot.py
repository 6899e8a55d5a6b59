"""A robot that answers `cmd_vel` by advancing along a recording."""

import time

import numpy as np
from geometry_msgs.msg import Twist
from rclpy.node import Node

from placewise_core.cameras import UNDER_THE_CAMERA
from placewise_core.errors import FileError
from placewise_core.geometry import travelled
from placewise_core.messages import seconds
from placewise_core.recordings.folder import ImageFolder
from placewise_core.ros.sensors import SensorPublisher
from placewise_core.ros.topics import QUEUE, VELOCITY

ODOMETRY_RATE = 30
TICKS_PER_PICTURE = 3
COMMAND_TIMEOUT = 0.5


class ReplayRobot(Node):
    """It follows the recorded path whatever turn is asked, and hops from one recorded frame to the next."""

    def __init__(self, recording: ImageFolder, start: int, namespace: str = "") -> None:
        self._path = [pose for pose in recording.odometry if pose]
        if len(self._path) < max(len(recording), 2):
            raise FileError(recording.path, "a replay robot needs two images or more, each with odometry")
        super().__init__("replay_robot", namespace=namespace)
        self.shown: dict[float, int] = {}  # the frame that was published at each stamp
        self._recording = recording
        self._marks = travelled(self._path)
        self._travel = float(self._marks[start])
        self._origin = self._path[start]  # its odometry must not give the start away
        self._speed, self._ticks = 0.0, 0
        self._commanded = self._moved = time.monotonic()
        self._sensors = SensorPublisher(self)
        self._sensors.publish_mounts(recording.optics.mount or UNDER_THE_CAMERA)
        self.create_subscription(Twist, VELOCITY, self._on_command, QUEUE)
        self.create_timer(1 / ODOMETRY_RATE, self._tick)

    def _on_command(self, command: Twist) -> None:
        self._advance()
        self._speed, self._commanded = command.linear.x, time.monotonic()

    def _advance(self) -> None:
        now = time.monotonic()
        driven = max(min(now, self._commanded + COMMAND_TIMEOUT) - self._moved, 0)
        self._travel, self._moved = (
            float(np.clip(self._travel + self._speed * driven, 0, self._marks[-1])),
            now,
        )

    def _tick(self) -> None:
        self._advance()
        position = round(float(np.interp(self._travel, self._marks, np.arange(len(self._marks)))))
        stamp = self.get_clock().now().to_msg()
        self._sensors.publish_odometry(stamp, self._origin.motion_to(self._path[position]))
        if self._ticks % TICKS_PER_PICTURE == 0:
            self.shown[seconds(stamp)] = position
            self._sensors.publish_picture(stamp, self._recording[position])
        self._ticks += 1
