"""Fills a search's senses from topics."""

import threading

import numpy as np

from placewise_core.geometry import Pose
from placewise_core.messages import belief_from_status, seconds
from placewise_core.ros.laser import NEWEST, LaserInput
from placewise_core.ros.node import FrameNode
from placewise_core.ros.timers import ros_time
from placewise_core.ros.topics import STATUS
from placewise_core.scans import Scan
from placewise_msgs.msg import LocalizationStatus
from pole_nbv_planner.search.senses import Senses


class Inputs:
    """The executor writes the senses and the control loop reads them, each holding the lock."""

    def __init__(self, node: FrameNode) -> None:
        self.senses, self.status, self.lock = Senses(), LocalizationStatus(), threading.Lock()
        self._node, self.laser = node, LaserInput(node, self._hear_scan)
        node.input(LocalizationStatus, STATUS, self._on_status, NEWEST)

    def hear_odometry(self, pose: Pose, stamp: float) -> None:
        with self.lock:
            self.senses.hear_odometry(pose, stamp, ros_time(self._node))

    def hear_camera(self, stamp: float) -> None:
        with self.lock:
            self.senses.hear_camera(stamp, ros_time(self._node))

    def hear_landmarks(self, vector: np.ndarray, stamp: float) -> None:
        with self.lock:
            self.senses.hear_landmarks(vector, stamp, ros_time(self._node))

    def _hear_scan(self, scan: Scan, stamp: float) -> None:
        with self.lock:
            self.senses.hear_scan(scan, stamp, ros_time(self._node))

    def _on_status(self, message: LocalizationStatus) -> None:
        if self._node.is_active:
            with self.lock:
                self.status, stamp = message, seconds(message.header.stamp)
                self.senses.hear_belief(belief_from_status(message), stamp, ros_time(self._node))
