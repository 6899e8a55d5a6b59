"""A robot in a square room, on real topics and without Gazebo. Its lens is covered, so it stays lost."""

import math
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from geometry_msgs.msg import Twist, TwistStamped
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header

from placewise_core.frames import Frame
from placewise_core.geometry import ORIGIN, Pose
from placewise_core.ros import topics
from placewise_core.ros.conversions import time_message
from placewise_core.ros.sensors import SensorPublisher
from placewise_core.transforms import BASE_FRAME

CAMERA, ODOMETRY, SCAN = "camera", "odometry", "scan"
RATES = {CAMERA: 10, ODOMETRY: 50, SCAN: 10}
TICK_SECONDS = 0.005
BEAMS = np.linspace(-math.pi, math.pi, 360, endpoint=False)
RADIUS = 0.25
FIRST_SIMULATED_SECOND = 100.0


class BoxRobot(Node):
    """Its base keeps the last command for ever. Each sensor can be delayed, with true stamps, or silenced."""

    def __init__(
        self,
        namespace: str = "",
        half_width: float = 1.2,
        speed_of_clock: float | None = None,
        command_type: type = Twist,
        picture_size: tuple[int, int] = (64, 48),
    ) -> None:
        """With `speed_of_clock` it publishes /clock, at that many simulated seconds in a real one."""
        super().__init__("box_robot", namespace=namespace)
        self.pose, self.velocity, self.half_width = ORIGIN, (0.0, 0.0), half_width
        self.rates, self.delays = dict(RATES), dict.fromkeys(RATES, 0.0)
        self.silent: set[str] = set()
        self.black_beams = np.zeros(len(BEAMS), bool)  # these fail, and read +inf
        self.speed_of_clock = speed_of_clock
        self.least_clearance = math.inf
        self.commands: list[tuple[float, float, float]] = []  # the steady clock, speed and rate of turn
        self.last_sent: dict[str, float] = {}  # on the steady clock
        self._covered = Frame("", 0, np.zeros((*picture_size[::-1], 3), np.uint8))
        self._ticked, self._time = time.monotonic(), FIRST_SIMULATED_SECOND if speed_of_clock else time.time()
        self._due = dict.fromkeys(RATES, 0.0)
        self._queues: dict[str, deque[tuple[float, Callable[[], None]]]] = {name: deque() for name in RATES}
        self._sensors = SensorPublisher(self)
        self._scans = self.create_publisher(LaserScan, topics.SCAN, topics.QUEUE)
        self._ticks = self.create_publisher(Clock, topics.CLOCK, topics.QUEUE) if speed_of_clock else None
        self.create_subscription(command_type, topics.VELOCITY, self._on_command, topics.QUEUE)
        self.create_timer(TICK_SECONDS, self._tick)

    def _on_command(self, message: Any) -> None:
        twist = message.twist if isinstance(message, TwistStamped) else message
        self.velocity = twist.linear.x, twist.angular.z
        self.commands.append((time.monotonic(), *self.velocity))

    def _tick(self) -> None:
        now = time.monotonic()
        elapsed = (now - self._ticked) * (1 if self.speed_of_clock is None else self.speed_of_clock)
        self._ticked, self._time = now, self._time + elapsed
        self.pose = self.pose.after(Pose(self.velocity[0] * elapsed, 0, self.velocity[1] * elapsed))
        clearance = self.half_width - max(abs(self.pose.x), abs(self.pose.y)) - RADIUS
        self.least_clearance = min(self.least_clearance, clearance)
        if self._ticks:
            self._ticks.publish(Clock(clock=time_message(self._time)))
        for sensor, queue in self._queues.items():
            if self._time >= self._due[sensor]:
                self._due[sensor] = max(self._due[sensor] + 1 / self.rates[sensor], self._time)
                queue.append((self._time, self._reading(sensor)))
            while queue and queue[0][0] + self.delays[sensor] <= self._time:
                _, publish = queue.popleft()
                if sensor not in self.silent:
                    self.last_sent[sensor] = time.monotonic()
                    publish()

    def _reading(self, sensor: str) -> Callable[[], None]:
        stamp = time_message(self._time)
        if sensor == CAMERA:
            return partial(self._sensors.publish_picture, stamp, self._covered)
        if sensor == ODOMETRY:
            return partial(self._sensors.publish_odometry, stamp, self.pose)
        ways = np.array([np.cos(BEAMS + self.pose.yaw), np.sin(BEAMS + self.pose.yaw)])
        gaps = self.half_width - np.sign(ways) * np.array(self.pose[:2])[:, None]
        ranges = np.where(self.black_beams, np.inf, (gaps / (np.abs(ways) + 1e-9)).min(axis=0))
        scan = LaserScan(
            header=Header(stamp=stamp, frame_id=BASE_FRAME),
            angle_min=float(BEAMS[0]),
            angle_increment=math.tau / len(BEAMS),
            range_max=1e4,
            ranges=ranges.tolist(),
        )
        return partial(self._scans.publish, scan)
