"""Odometry at the moment a picture was taken."""

import math
from bisect import bisect_left

from placewise_core.geometry import Pose

MAX_GAP_SECONDS = 0.5


class OdometryTrack:
    def __init__(self, keep_seconds: float = math.inf) -> None:
        self._keep_seconds = keep_seconds
        self._stamps: list[float] = []
        self._poses: list[Pose] = []

    def add(self, stamp: float, pose: Pose) -> None:
        if not all(map(math.isfinite, pose)):
            return
        if self._stamps and stamp < self._stamps[-1] - self._keep_seconds:  # the clock has jumped back
            self._stamps, self._poses = [], []
        index = bisect_left(self._stamps, stamp)
        self._stamps.insert(index, stamp)
        self._poses.insert(index, pose)
        expired = bisect_left(self._stamps, self._stamps[-1] - self._keep_seconds)
        del self._stamps[:expired], self._poses[:expired]

    def at(self, stamp: float) -> Pose | None:
        """Interpolated, or None if no reading is that close in time."""
        index = bisect_left(self._stamps, stamp)
        around = range(max(index - 1, 0), min(index + 1, len(self._stamps)))
        near = [i for i in around if abs(self._stamps[i] - stamp) <= MAX_GAP_SECONDS]
        if len(near) < 2:
            return self._poses[near[0]] if near else None
        before, after = self._stamps[index - 1 : index + 1]
        return self._poses[index - 1].towards(self._poses[index], (stamp - before) / (after - before))
