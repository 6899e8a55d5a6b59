"""Planar poses and pinhole cameras, in the axes of REP 103."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np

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
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        x, y = self.x + cos * motion.x - sin * motion.y, self.y + sin * motion.x + cos * motion.y
        return Pose(x, y, wrap_angle(self.yaw + motion.yaw))

    def towards(self, other: Pose, fraction: float) -> Pose:
        return Pose(
            self.x + fraction * (other.x - self.x),
            self.y + fraction * (other.y - self.y),
            wrap_angle(self.yaw + fraction * wrap_angle(other.yaw - self.yaw)),
        )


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


class Camera(NamedTuple):
    """Pinhole intrinsics, in pixels of an image of the given size."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float

    @classmethod
    def from_matrix(cls, width: int, height: int, k: np.ndarray | list[float]) -> Camera | None:
        """From a row-major 3x3 matrix. ROS marks an uncalibrated camera by zeros, which give None."""
        if not (width > 0 and height > 0 and k[0] > 0 and np.isfinite(k).all()):
            return None
        return cls(width, height, float(k[0]), float(k[4]), float(k[2]), float(k[5]))

    def resized(self, width: int, height: int) -> Camera:
        across, down = width / self.width, height / self.height
        cx, cy = (self.cx + 0.5) * across - 0.5, (self.cy + 0.5) * down - 0.5
        return Camera(width, height, self.fx * across, self.fy * down, cx, cy)

    def matrix(self) -> list[float]:
        return [self.fx, 0.0, self.cx, 0.0, self.fy, self.cy, 0.0, 0.0, 1.0]

    def bearing(self, across: float) -> float:
        """Angle to the left of the optical axis at a fraction of the image's width."""
        return math.atan2(self.cx - across * self.width, self.fx)
