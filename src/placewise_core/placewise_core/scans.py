"""Sweeps of a planar laser."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from placewise_core.geometry import Pose, motion_between

NEAR_SECONDS, SAME_SECONDS = 0.3, 0.05  # from an image, with odometry between them and without


@dataclass(frozen=True)
class Scan:
    angles: np.ndarray  # of each beam, from the base's heading
    ranges: np.ndarray  # as in REP 117: +inf for nothing in range, -inf for too close, NaN for no reading
    range_min: float
    range_max: float
    origin: tuple[float, float]  # of the beams, on the base

    def returns(self) -> np.ndarray:
        """Rows of x and y on the base."""
        is_return = np.isfinite(self.ranges) & (self.ranges > 0)
        angles, ranges = self.angles[is_return], self.ranges[is_return]
        return np.column_stack([ranges * np.cos(angles), ranges * np.sin(angles)]) + self.origin

    def seen_after(self, motion: Pose) -> Scan:
        """The same sweep, for the base after it has moved on."""
        x, y, _ = motion.motion_to(Pose(*self.origin, 0))
        return replace(self, angles=self.angles - motion.yaw, origin=(x, y))

    def thinned(self, most: int) -> Scan:
        step = -(-len(self.angles) // most) or 1
        angles, ranges = (values[::step].astype(np.float32) for values in (self.angles, self.ranges))
        return replace(self, angles=angles, ranges=ranges)


def scan_from_message(message: Any, mount: np.ndarray) -> Scan:
    """`mount` is the laser's 4x4 pose on the base. It may be turned, tilted or upside down."""
    ranges = np.array(message.ranges, float)
    own = message.angle_min + message.angle_increment * np.arange(len(ranges))
    x, y = mount[:2, :2] @ [np.cos(own), np.sin(own)]
    level = np.hypot(x, y)  # how much of a beam's length lies along the floor
    least = float(level.min(initial=1))
    is_return = (ranges >= message.range_min) & (ranges <= message.range_max)
    ranges = np.where(is_return, ranges * level, np.where(np.isinf(ranges), ranges, np.nan))
    origin = (float(mount[0, 3]), float(mount[1, 3]))
    return Scan(np.arctan2(y, x), ranges, message.range_min * least, message.range_max * least, origin)


class ScanTrack:
    """The scan at the moment a picture was taken."""

    def __init__(self, keep_seconds: float = np.inf) -> None:
        self._keep_seconds = keep_seconds
        self._stamps: list[float] = []
        self._scans: list[Scan] = []

    def __len__(self) -> int:
        return len(self._stamps)

    def add(self, stamp: float, scan: Scan) -> None:
        if self._stamps and stamp < self._stamps[-1] - self._keep_seconds:  # the clock has jumped back
            del self._stamps[:], self._scans[:]
        index = bisect_left(self._stamps, stamp)
        self._stamps.insert(index, stamp)
        self._scans.insert(index, scan)
        expired = bisect_left(self._stamps, stamp - self._keep_seconds)
        del self._stamps[:expired], self._scans[:expired]

    def at(self, stamp: float, odometry: Callable[[float], Pose | None] = lambda _: None) -> Scan | None:
        """The nearest in time, moved by the odometry in between."""
        after = bisect_left(self._stamps, stamp)
        around = range(max(after - 1, 0), min(after + 1, len(self)))
        if (index := min(around, key=lambda i: abs(self._stamps[i] - stamp), default=None)) is None:
            return None
        apart, scan = abs(self._stamps[index] - stamp), self._scans[index]
        if apart <= NEAR_SECONDS and (
            motion := motion_between(odometry(self._stamps[index]), odometry(stamp))
        ):
            return scan.seen_after(motion)
        return scan if apart <= SAME_SECONDS else None
