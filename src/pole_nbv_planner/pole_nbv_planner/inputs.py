"""Fills a search's senses from topics."""

import math
import time

from nav_msgs.msg import Odometry
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import LaserScan
from tf2_msgs.msg import TFMessage

from placewise_core.messages import belief_from_status, planar_pose, seconds
from placewise_core.odometry import OdometryTrack
from placewise_core.ros.node import FrameNode
from placewise_core.ros.topics import ODOMETRY, SCAN, STATIC_TRANSFORMS, STATUS
from placewise_core.scans import scan_from_message
from placewise_core.static_frames import StaticFrames
from placewise_msgs.msg import LocalizationStatus
from pole_nbv_planner.search.search import LOST_SECONDS
from pole_nbv_planner.search.senses import Senses

NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Inputs:
    """A driver that has hung may go on repeating its last message, so only new stamps count."""

    def __init__(self, node: FrameNode) -> None:
        self.senses, self.status = Senses(), LocalizationStatus()
        self._node, self._frames, self._track = node, StaticFrames(), OdometryTrack(LOST_SECONDS)
        self._odometry_stamp = self._scan_stamp = None
        self._base = "base_link"
        node.input(Odometry, ODOMETRY, self._on_odometry, NEWEST)
        node.input(LaserScan, SCAN, self._on_scan, NEWEST)
        node.input(LocalizationStatus, STATUS, self._on_status, NEWEST)
        # Nav2 keeps a namespaced robot's transforms in its namespace; tf2 does not.
        for topic in {node.resolve_topic_name(name) for name in (STATIC_TRANSFORMS, f"/{STATIC_TRANSFORMS}")}:
            node.input(TFMessage, topic, self._frames.add, LATCHED)

    def _on_odometry(self, message: Odometry) -> None:
        pose = planar_pose(message.pose.pose)
        if message.header.stamp != self._odometry_stamp and all(map(math.isfinite, pose)):
            self._odometry_stamp, self._base = message.header.stamp, message.child_frame_id or self._base
            self._track.add(seconds(message.header.stamp), pose)
            self.senses.hear_odometry(pose, time.monotonic())

    def _on_scan(self, message: LaserScan) -> None:
        mount = self._frames.pose_of(message.header.frame_id, self._base)
        if mount is None:
            frames = f"'{message.header.frame_id}' to '{self._base}'"
            self._node.get_logger().warning(
                f"ignoring the scan: tf_static does not join {frames}", throttle_duration_sec=30
            )
        elif message.header.stamp != self._scan_stamp:
            self._scan_stamp = message.header.stamp
            self.senses.hear_scan(scan_from_message(message, mount), time.monotonic())

    def _on_status(self, message: LocalizationStatus) -> None:
        self.status = message
        seen_from = self._track.at(seconds(message.header.stamp))
        self.senses.hear_belief(belief_from_status(message), time.monotonic(), seen_from)
