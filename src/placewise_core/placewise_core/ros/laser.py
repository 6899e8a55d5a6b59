"""Laser scans from their topic, placed on the base."""

from collections.abc import Callable, Iterator

from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import LaserScan

from placewise_core.messages import seconds
from placewise_core.ros.health import Problem
from placewise_core.ros.node import FrameNode
from placewise_core.ros.topics import SCAN
from placewise_core.scans import Scan, scan_from_message

NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


class LaserInput:
    def __init__(self, node: FrameNode, on_scan: Callable[[Scan, float], None]) -> None:
        self._node, self._on_scan, self._loose_frame = node, on_scan, ""
        node.input(LaserScan, SCAN, self._on_message, NEWEST)

    def problems(self) -> Iterator[Problem]:
        if self._loose_frame:
            frames = f"{self._loose_frame} to '{self._node.feed.robot.base}'"
            yield "scan", f"ignoring the scan: tf_static does not join {frames}"

    def _on_message(self, message: LaserScan) -> None:
        if not self._node.is_active:
            return
        stamp = seconds(message.header.stamp)
        mount = self._node.feed.robot.pose_of(message.header.frame_id, stamp)
        self._loose_frame = f"'{message.header.frame_id}'" * (mount is None)
        if mount is not None:
            self._on_scan(scan_from_message(message, mount), stamp)
