"""Fills a search's senses from topics."""

import threading
from collections.abc import Iterator

import numpy as np
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import LaserScan

from placewise_core.geometry import Pose
from placewise_core.messages import belief_from_status, seconds
from placewise_core.ros.health import Problem
from placewise_core.ros.node import FrameNode
from placewise_core.ros.timers import ros_time
from placewise_core.ros.topics import SCAN, STATUS
from placewise_core.scans import scan_from_message
from placewise_msgs.msg import LocalizationStatus
from pole_nbv_planner.search.senses import Senses

NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


class Inputs:
    """The executor writes the senses and the control loop reads them, each holding the lock."""

    def __init__(self, node: FrameNode) -> None:
        self.senses, self.status, self.lock = Senses(), LocalizationStatus(), threading.Lock()
        self._node, self._loose_frame = node, ""
        node.input(LaserScan, SCAN, self._on_scan, NEWEST)
        node.input(LocalizationStatus, STATUS, self._on_status, NEWEST)

    def problems(self) -> Iterator[Problem]:
        if self._loose_frame:
            frames = f"{self._loose_frame} to '{self._node.feed.robot.base}'"
            yield "scan", f"ignoring the scan: tf_static does not join {frames}"

    def hear_odometry(self, pose: Pose, stamp: float) -> None:
        with self.lock:
            self.senses.hear_odometry(pose, stamp, ros_time(self._node))

    def hear_camera(self, stamp: float) -> None:
        with self.lock:
            self.senses.hear_camera(stamp, ros_time(self._node))

    def hear_landmarks(self, vector: np.ndarray, stamp: float) -> None:
        with self.lock:
            self.senses.hear_landmarks(vector, stamp, ros_time(self._node))

    def _on_scan(self, message: LaserScan) -> None:
        if not self._node.is_active:
            return
        stamp = seconds(message.header.stamp)
        mount = self._node.feed.robot.pose_of(message.header.frame_id, stamp)
        self._loose_frame = f"'{message.header.frame_id}'" * (mount is None)
        if mount is not None:
            scan = scan_from_message(message, mount)
            with self.lock:
                self.senses.hear_scan(scan, stamp, ros_time(self._node))

    def _on_status(self, message: LocalizationStatus) -> None:
        if self._node.is_active:
            with self.lock:
                self.status, stamp = message, seconds(message.header.stamp)
                self.senses.hear_belief(belief_from_status(message), stamp, ros_time(self._node))
