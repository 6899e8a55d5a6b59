"""A bag's laser scans, and the occupancy grid that its robot used."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from placewise_core.geometry import Pose
from placewise_core.messages import seconds
from placewise_core.occupancy import OccupancyGrid, grid_from_message
from placewise_core.recordings.bag_poses import BagPoses
from placewise_core.recordings.bag_topics import BagTopics
from placewise_core.scans import Scan, ScanTrack, scan_from_message

KEPT_BEAMS, LEAST_PERIOD = 360, 0.06  # so that an hour of a fast laser fits in memory


class BagScans:
    """Is given the messages of its `topics`. The laser's mount is looked up once the whole TF is known."""

    def __init__(self, topics: BagTopics, poses: BagPoses) -> None:
        self.topics = {name for name in (topics.scan, topics.grid) if name}
        self.grid: OccupancyGrid | None = None
        self._grid_topic, self._poses = topics.grid, poses
        self._messages: list[tuple[float, Any]] = []

    def add(self, topic: str, recorded: int, message: Any) -> None:
        if topic == self._grid_topic:
            self.grid = grid_from_message(message)
            return
        stamp = seconds(message.header.stamp) or recorded * 1e-9
        if not self._messages or abs(stamp - self._messages[-1][0]) >= LEAST_PERIOD:
            step = math.ceil(len(message.ranges) / KEPT_BEAMS) or 1
            ranges, increment = message.ranges[::step].copy(), step * message.angle_increment
            thinned = replace(message, ranges=ranges, angle_increment=increment, intensities=np.zeros(0))
            self._messages.append((stamp, thinned))

    def at(self, stamp: float, odometry: Callable[[float], Pose | None]) -> Scan | None:
        return self._track.at(stamp, odometry)

    @property
    def loose_frame(self) -> str | None:
        """The laser's frame, if TF does not place it on the base."""
        frame = self._messages[0][1].header.frame_id if self._messages else None
        return None if frame is None or self._poses.tree.joins(frame, self._poses.base) else str(frame)

    @cached_property
    def _track(self) -> ScanTrack:
        track, tree = ScanTrack(), self._poses.tree
        for stamp, message in self._messages:
            if (mount := tree.pose_of(message.header.frame_id, self._poses.base, stamp)) is not None:
                track.add(stamp, scan_from_message(message, mount).thinned(KEPT_BEAMS))
        return track
