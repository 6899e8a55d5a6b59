"""Decides when AMCL gets an initial pose. It restarts on each, so a flicker must never send one."""

import math

from placewise_core.geometry import Pose, motion_between
from sbow_localizer.tracking.fix import Estimate

STEADY_FRAMES, STEADY_SECONDS = 3, 0.5
APART_METRES, APART_RADIANS = 1.0, math.radians(25)  # beyond twice the fix's own deviation
DISAGREES_SECONDS = 5.0  # doubles each time that a seed does not settle it


class Seeder:
    def __init__(self) -> None:
        self.is_due = True
        self._run: list[float] = []  # the first and the last few stamps of fixes that agree with each other
        self._last: tuple[Pose, Pose | None] | None = None  # with the odometry at the time
        self._amcl: tuple[Pose, Pose | None] | None = None
        self._agreed, self._patience, self._listeners = math.inf, DISAGREES_SECONDS, 0

    def hear_amcl(self, pose: Pose, odometry: Pose | None) -> None:
        self._amcl = pose, odometry

    def count_listeners(self, listeners: int) -> None:
        """An AMCL that starts or restarts after the first fix has missed it."""
        if listeners < self._listeners:
            self._amcl = None
        self.is_due |= listeners > self._listeners and self._amcl is None
        self._listeners = listeners

    def update(self, stamp: float, estimate: Estimate | None, odometry: Pose | None) -> bool:
        """Whether to send this frame's estimate, which is None while the localizer searches."""
        if not (estimate and self._last and _agrees(estimate, odometry, *self._last)):
            self._run, self._agreed = [], stamp
        self._last = (estimate.pose, odometry) if estimate else None
        if not estimate:
            return False
        self._run = [*self._run[: STEADY_FRAMES - 1], stamp]
        if not self._amcl or _agrees(estimate, odometry, *self._amcl):
            self._agreed = stamp
        elif stamp - self._agreed >= self._patience:
            self.is_due, self._patience = True, 2 * self._patience
        if self.is_due and len(self._run) == STEADY_FRAMES and stamp - self._run[0] >= STEADY_SECONDS:
            self.is_due, self._amcl = False, None
            return True
        return False


def _agrees(estimate: Estimate, odometry: Pose | None, pose: Pose, odometry_then: Pose | None) -> bool:
    if motion := motion_between(odometry_then, odometry):
        pose = pose.after(motion)
    is_near = pose.distance_to(estimate.pose) < APART_METRES + 2 * estimate.deviation
    return is_near and pose.angle_to(estimate.pose) < APART_RADIANS + 2 * math.sqrt(estimate.covariance[2, 2])
