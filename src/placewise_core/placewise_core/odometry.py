"""Odometry at the moment a picture was taken."""

from __future__ import annotations

import math
from array import array
from bisect import bisect_left
from collections.abc import Callable

import numpy as np

from placewise_core.geometry import Pose

MAX_GAP_SECONDS = 0.5
JUMP_METRES, JUMP_TURN = 0.5, math.radians(15)  # more than a localizer's usual correction


class OdometryTrack:
    def __init__(self, keep_seconds: float = math.inf, max_gap: float = MAX_GAP_SECONDS) -> None:
        self._keep_seconds, self._max_gap = keep_seconds, max_gap
        self.stamps, self._values = array("d"), array("d")  # hours at 100 Hz stay small

    @classmethod
    def of(cls, stamps: np.ndarray, poses: np.ndarray) -> OdometryTrack:
        """From rows of x, y, yaw in any order. Those that are not finite are left out."""
        track, order = cls(), np.argsort(stamps)
        order = order[np.isfinite(stamps + poses.sum(axis=1))[order]]
        track.stamps, track._values = (array("d", a[order].astype(float).tobytes()) for a in (stamps, poses))
        return track

    def add(self, stamp: float, pose: Pose) -> None:
        if not pose.is_possible:
            return
        if self.stamps and stamp < self.stamps[-1] - self._keep_seconds:  # the clock has jumped back
            del self.stamps[:], self._values[:]
        index = bisect_left(self.stamps, stamp)
        if is_new := index == len(self.stamps) or self.stamps[index] != stamp:
            self.stamps.insert(index, stamp)
        self._values[3 * index : 3 * (index + (not is_new))] = array("d", pose)
        expired = bisect_left(self.stamps, self.stamps[-1] - self._keep_seconds)
        del self.stamps[:expired], self._values[: 3 * expired]

    def at(self, stamp: float, advance: Callable[[float, Pose], Pose] | None = None) -> Pose | None:
        """Interpolated, or None if no reading is close in time.

        `advance` brings a reading to that time. If the two readings then disagree, they are not blended.
        """
        index = bisect_left(self.stamps, stamp)
        around = range(max(index - 1, 0), min(index + 1, len(self.stamps)))
        close = [i for i in around if abs(self.stamps[i] - stamp) <= self._max_gap]
        near = [Pose(*self._values[3 * i : 3 * i + 3]) for i in close]
        if advance:
            near = [advance(self.stamps[i], pose) for i, pose in zip(close, near, strict=True)]
        if len(near) < 2:
            return near[0] if near else None
        before, after = self.stamps[index - 1 : index + 1]
        if advance and (near[0].distance_to(near[1]) > JUMP_METRES or near[0].angle_to(near[1]) > JUMP_TURN):
            return near[stamp >= after]
        return near[0].towards(near[1], (stamp - before) / (after - before))
