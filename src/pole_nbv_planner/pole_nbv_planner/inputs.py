"""Fills a search's senses from topics."""

import time
from collections.abc import Iterator

from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import LaserScan

from placewise_core.messages import belief_from_status, seconds
from placewise_core.ros.health import Problem
from placewise_core.ros.node import FrameNode
from placewise_core.ros.topics import SCAN, STATUS
from placewise_core.scans import scan_from_message
from placewise_msgs.msg import LocalizationStatus
from pole_nbv_planner.search.senses import Senses

NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


class Inputs:
    """A driver that has hung may go on repeating its last scan, so only new stamps count."""

    def __init__(self, node: FrameNode) -> None:
        self.senses, self.status = Senses(), LocalizationStatus()
        self._node, self._scan_stamp, self._loose_frame = node, None, ""
        node.input(LaserScan, SCAN, self._on_scan, NEWEST)
        node.input(LocalizationStatus, STATUS, self._on_status, NEWEST)

    def problems(self) -> Iterator[Problem]:
        if self._loose_frame:
            frames = f"{self._loose_frame} to '{self._node.feed.robot.base}'"
            yield "scan", f"ignoring the scan: tf_static does not join {frames}"

    def _on_scan(self, message: LaserScan) -> None:
        if not self._node.is_active:
            return
        mount = self._node.feed.robot.pose_of(message.header.frame_id)
        self._loose_frame = f"'{message.header.frame_id}'" * (mount is None)
        if mount is not None and message.header.stamp != self._scan_stamp:
            self._scan_stamp = message.header.stamp
            self.senses.hear_scan(scan_from_message(message, mount), time.monotonic())

    def _on_status(self, message: LocalizationStatus) -> None:
        if self._node.is_active:
            self.status = message
            seen_from = self._node.feed.robot.odometry.at(seconds(message.header.stamp))
            self.senses.hear_belief(belief_from_status(message), time.monotonic(), seen_from)
