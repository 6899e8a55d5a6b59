"""Planar poses, in the axes of REP 103."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np

FARTHEST = 1e9

Angle = TypeVar("Angle", float, np.ndarray)


def wrap_angle(angle: Angle) -> Angle:
    return (angle + math.pi) % math.tau - math.pi


def quaternion_yaw(x: float, y: float, z: float, w: float) -> float:
    """The heading of a quaternion of any length."""
    return math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)


class Pose(NamedTuple):
    x: float
    y: float
    yaw: float

    @property
    def is_possible(self) -> bool:
        """False for NaN, and for what only a faulty driver gives."""
        return abs(self.x) + abs(self.y) + abs(self.yaw) < FARTHEST

    def distance_to(self, other: Pose) -> float:
        return math.hypot(other.x - self.x, other.y - self.y)

    def angle_to(self, other: Pose) -> float:
        """Between the two headings, from 0 to pi."""
        return abs(wrap_angle(other.yaw - self.yaw))

    def motion_to(self, other: Pose) -> Pose:
        """Where `other` lies as seen from this pose."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        dx, dy = other.x - self.x, other.y - self.y
        return Pose(cos * dx + sin * dy, cos * dy - sin * dx, wrap_angle(other.yaw - self.yaw))

    def after(self, motion: Pose) -> Pose:
        """The inverse of `motion_to`."""
        if motion is ORIGIN:
            return self
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        x, y = self.x + cos * motion.x - sin * motion.y, self.y + sin * motion.x + cos * motion.y
        return Pose(x, y, wrap_angle(self.yaw + motion.yaw))

    def inverse(self) -> Pose:
        return self.motion_to(ORIGIN)

    def towards(self, other: Pose, fraction: float) -> Pose:
        return Pose(
            self.x + fraction * (other.x - self.x),
            self.y + fraction * (other.y - self.y),
            wrap_angle(self.yaw + fraction * wrap_angle(other.yaw - self.yaw)),
        )


ORIGIN = Pose(0.0, 0.0, 0.0)


def motion_between(start: Pose | None, end: Pose | None) -> Pose | None:
    return start.motion_to(end) if start and end else None


def travelled(poses: Sequence[Pose]) -> np.ndarray:
    """The distance along a track at each of its poses."""
    return np.cumsum([0, *map(Pose.distance_to, poses, poses[1:])])


def moved(poses: np.ndarray, motion: Pose) -> np.ndarray:
    """Each row of x, y, yaw after the same motion in its own frame."""
    cos, sin = np.cos(poses[:, 2]), np.sin(poses[:, 2])
    steps = [cos * motion.x - sin * motion.y, sin * motion.x + cos * motion.y, np.full_like(cos, motion.yaw)]
    return poses + np.stack(steps, axis=1)
