"""A camera's calibration, and its mount on the base."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from placewise_core.geometry import ORIGIN, Pose

# Turns a camera's axes (x right, y down, z forward) into those of REP 103.
FROM_OPTICAL = np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])
FISHEYE_MODELS = ("equidistant", "fisheye", "kannala_brandt")
POLYNOMIAL_MODELS, POLYNOMIAL_LENGTHS = ("plumb_bob", "rational_polynomial", "radtan", ""), (4, 5, 8, 12, 14)


class Mount(NamedTuple):
    """A camera's pose on the base, as in a URDF: all 0 faces forward, and a positive pitch looks down."""

    x: float
    y: float
    z: float
    roll: float
    pitch: float
    yaw: float

    @classmethod
    def from_numbers(cls, numbers: Sequence[float]) -> Mount:
        """Raises ValueError unless they are six, with angles that cannot be degrees."""
        if len(numbers) != 6 or not np.isfinite(numbers).all() or np.abs(numbers[3:]).max() > math.tau:
            raise ValueError("expected x y z roll pitch yaw, in metres and radians")
        return cls.from_matrix(cls(*numbers).matrix(), is_optical=False)

    @classmethod
    def from_matrix(cls, pose: np.ndarray, is_optical: bool) -> Mount:
        axes = pose[:3, :3] @ FROM_OPTICAL.T if is_optical else pose[:3, :3]
        pitch = math.atan2(-axes[2, 0], math.hypot(axes[0, 0], axes[1, 0]))
        yaw = math.atan2(axes[1, 0], axes[0, 0])
        if math.cos(pitch) < 0.1:  # looking straight up or down, only the picture's left gives a heading
            yaw = math.atan2(-axes[0, 1], axes[1, 1])
        level = cls(0, 0, 0, 0, pitch, yaw).matrix()[:3, :3].T @ axes
        roll = math.atan2(level[2, 1], level[1, 1])
        return cls(*(np.round([*pose[:3, 3], roll, pitch, yaw], 6) + 0.0).tolist())

    def matrix(self, is_optical: bool = False) -> np.ndarray:
        (cr, cp, cy), (sr, sp, sy), pose = np.cos(self[3:]), np.sin(self[3:]), np.eye(4)
        axes = np.array([[cy, -sy, 0], [sy, cy, 0], [0, 0, 1]]) @ [[cp, 0, sp], [0, 1, 0], [-sp, 0, cp]]
        axes = axes @ [[1, 0, 0], [0, cr, -sr], [0, sr, cr]]
        pose[:3, :3], pose[:3, 3] = axes @ FROM_OPTICAL if is_optical else axes, self[:3]
        return pose


UNDER_THE_CAMERA = Mount(0, 0, 0, 0, 0, 0)  # where the base is if no mount is known


def planar(mount: Mount | None) -> Pose:
    return Pose(mount.x, mount.y, mount.yaw) if mount else ORIGIN


def lifted(pose: Pose) -> np.ndarray:
    return Mount(pose.x, pose.y, 0, 0, 0, pose.yaw).matrix()


def flattened(pose: np.ndarray) -> Pose:
    """A 4x4 pose of a frame with x forward and z up, as seen from above."""
    return Pose(float(pose[0, 3]), float(pose[1, 3]), math.atan2(pose[1, 0], pose[0, 0]))


def mount_on(base: Pose, camera: np.ndarray) -> Mount:
    """From the 4x4 pose of a camera's optical frame, in the frame that the planar `base` is in."""
    return Mount.from_matrix(lifted(base.inverse()) @ camera, is_optical=True)


class Camera(NamedTuple):
    """Intrinsics, in pixels of an image of the given size."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()  # OpenCV's coefficients
    is_fisheye: bool = False

    @classmethod
    def from_matrix(
        cls, width: int, height: int, k: ArrayLike, model: str = "", distortion: ArrayLike = ()
    ) -> Camera | None:
        """From a row-major 3x3 matrix. None for the zeros of an uncalibrated camera, or unusable values."""
        k, lens = np.ravel(k).tolist(), np.ravel(distortion).tolist()
        if not (
            np.isfinite(k + lens).all() and min(k[0], k[4]) > 0 and 0 < k[2] < width and 0 < k[5] < height
        ):
            return None
        camera = cls(width, height, float(k[0]), float(k[4]), float(k[2]), float(k[5]))
        if model in FISHEYE_MODELS:
            return camera._replace(distortion=(*lens, 0.0, 0.0, 0.0, 0.0)[:4], is_fisheye=True)
        if not any(lens):
            return camera
        is_known = model in POLYNOMIAL_MODELS and len(lens) in POLYNOMIAL_LENGTHS
        return camera._replace(distortion=tuple(lens)) if is_known else None

    @classmethod
    def from_list(cls, values: list | None) -> Camera | None:
        """From JSON."""
        return cls._make(tuple(v) if isinstance(v, list) else v for v in values) if values else None

    @property
    def is_pinhole(self) -> bool:
        return not self.distortion

    def resized(self, width: int, height: int) -> Camera:
        across, down = width / self.width, height / self.height
        cx, cy = (self.cx + 0.5) * across - 0.5, (self.cy + 0.5) * down - 0.5
        return Camera(width, height, self.fx * across, self.fy * down, cx, cy, *self[6:])

    def matrix(self) -> list[float]:
        return [self.fx, 0.0, self.cx, 0.0, self.fy, self.cy, 0.0, 0.0, 1.0]

    def model(self) -> str:
        """As CameraInfo names it."""
        return FISHEYE_MODELS[0] if self.is_fisheye else POLYNOMIAL_MODELS[len(self.distortion) > 5]

    def bearing(self, across: float) -> float:
        """A pinhole's angle to the left of the optical axis, at a fraction of the image's width."""
        return math.atan2(self.cx - across * self.width, self.fx)

    def across(self, bearing: float) -> float:
        return (self.cx - self.fx * math.tan(bearing)) / self.width
