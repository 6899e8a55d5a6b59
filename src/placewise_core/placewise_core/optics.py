"""Turns what a tilted camera with a real lens sees into what a level pinhole camera would."""

from __future__ import annotations

import logging
import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from placewise_core.cameras import FROM_OPTICAL, Camera, Mount
from placewise_core.inference.identity import INPUT_HEIGHT, INPUT_WIDTH

log = logging.getLogger(__name__)

LEVEL = math.radians(1)  # the pose fit absorbs a smaller tilt
STEEPEST_PITCH = math.radians(45)
WIDEST_TANGENT = math.tan(math.radians(55))  # further out, a pinhole picture is mostly margin
SAME_CAMERA = 0.02  # of the picture's size
SAMPLES = 400
NEAR_CENTRE, FAR_OFF_CENTRE = 0.07, 0.14  # of the picture's size, for the principal point


class Optics(NamedTuple):
    camera: Camera | None = None
    mount: Mount | None = None
    is_assumed: bool = False  # the camera is the map's, for want of its own

    def or_else(self, mapped: Optics) -> Optics:
        """What is unknown is as on the map, unless the calibration shows that the camera is another."""
        if self.camera and not (mapped.camera and are_alike(self.camera, mapped.camera)):
            return self
        return Optics(self.camera or mapped.camera, self.mount or mapped.mount, not self.camera)


@dataclass(frozen=True)
class Rectifier:
    source: Camera
    tilt: tuple[float, float]  # roll and pitch
    pinhole: Camera

    def __call__(self, image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        maps = _pixel_maps(self, image.shape[1::-1], size)
        return cv2.remap(image, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    def turn(self) -> np.ndarray:
        """The 4x4 pose of the pinhole's optical frame in the source's."""
        pose = np.eye(4)
        pose[:3, :3] = _tilted_axes(self.tilt).T
        return pose

    def to_source(self, fractions: np.ndarray) -> np.ndarray:
        """Rows of x and y, from fractions of the pinhole's picture to fractions of the source."""
        width, height, fx, fy, cx, cy = self.pinhole[:6]
        return _project((fractions * [width, height] - 0.5 - [cx, cy]) / [fx, fy], self.source, self.tilt)


def is_steep(mount: Mount | None) -> bool:
    """A camera that looks at the floor or the ceiling is not levelled, and gives no bearings."""
    return mount is not None and abs(mount.pitch) > STEEPEST_PITCH


def rectifier_for(camera: Camera | None, mount: Mount | None) -> Rectifier | None:
    """None if the picture needs no change. Otherwise it is cropped to what the source fills."""
    tilt = (round(mount.roll, 4), round(mount.pitch, 4)) if mount and not is_steep(mount) else (0.0, 0.0)
    if camera is None or (camera.is_pinhole and max(map(abs, tilt)) < LEVEL):
        return None
    return _rectifier(camera, tilt)


@lru_cache(8)
def _rectifier(camera: Camera, tilt: tuple[float, float]) -> Rectifier:
    centre = np.array([0, math.tan(tilt[1])])
    left, up, right, down = (_reach(centre, way, camera, tilt) for way in np.vstack([-np.eye(2), np.eye(2)]))
    low = -np.array([left, up])
    high = np.array([right, down])
    probes = np.indices((9, 9)).reshape(2, -1).T / 8  # a lens bends the borders between their corners
    for _ in range(SAMPLES):
        if _is_inside(_project(centre + low + probes * (high - low), camera, tilt)).all():
            break
        low, high = 0.99 * low, 0.99 * high
    focal = np.array([INPUT_WIDTH, INPUT_HEIGHT]) / (high - low)
    intrinsics = np.concatenate([focal, -focal * (centre + low) - 0.5]).tolist()
    return Rectifier(camera, tilt, Camera(INPUT_WIDTH, INPUT_HEIGHT, *intrinsics))


def _reach(centre: np.ndarray, way: np.ndarray, camera: Camera, tilt: tuple[float, float]) -> float:
    """How far the source reaches from its axis. Beyond its picture, a lens model may fold back."""
    steps = np.linspace(0, WIDEST_TANGENT, SAMPLES)
    seen = _project(centre + np.outer(steps, way), camera, tilt)
    is_valid = _is_inside(seen[1:]) & (np.diff(np.linalg.norm(seen - seen[0], axis=1)) > 0)
    return float(steps[int(np.append(is_valid, False).argmin()) or 1])


def _tilted_axes(tilt: tuple[float, float]) -> np.ndarray:
    return FROM_OPTICAL.T @ Mount(0, 0, 0, *tilt, 0).matrix()[:3, :3] @ FROM_OPTICAL


def _project(tangents: np.ndarray, camera: Camera, tilt: tuple[float, float]) -> np.ndarray:
    """From the level camera's rays, as x / z and y / z, to fractions of the source picture."""
    rays = (np.column_stack([tangents, np.ones(len(tangents))]) @ _tilted_axes(tilt))[:, None]
    project = cv2.fisheye.projectPoints if camera.is_fisheye else cv2.projectPoints
    matrix, still = np.reshape(camera.matrix(), (3, 3)), np.zeros(3)
    pixels = project(rays, still, still, matrix, np.array(camera.distortion or [0.0] * 4))[0]
    return (pixels.reshape(-1, 2) + 0.5) / [camera.width, camera.height]


@lru_cache(8)
def _pixel_maps(
    rectifier: Rectifier, source: tuple[int, ...], size: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    sources = rectifier.to_source(_fractions(*size)) * source - 0.5
    x, y = sources.astype(np.float32).T.reshape(2, size[1], size[0])
    return np.ascontiguousarray(x), np.ascontiguousarray(y)


def _fractions(columns: int, rows: int) -> np.ndarray:
    """The centre of each cell of a grid, row by row."""
    return (np.indices((rows, columns)).reshape(2, -1).T[:, ::-1] + 0.5) / [columns, rows]


def _is_inside(fractions: np.ndarray) -> np.ndarray:
    return np.abs(fractions - 0.5).max(axis=1) <= 0.5


def are_alike(first: Camera, second: Camera) -> bool:
    return np.allclose(first.resized(1, 1)[2:6], second.resized(1, 1)[2:6], atol=SAME_CAMERA)


@lru_cache(8)
def fitted_to_picture(camera: Camera, width: int, height: int) -> Camera:
    """Some drivers give the sensor's full size with the matrix of the binned picture that they send."""
    own = camera._replace(width=width, height=height)
    if _off_centre(camera) < FAR_OFF_CENTRE or _off_centre(own) > NEAR_CENTRE:
        return camera
    log.warning(
        "the calibration says %dx%d, but its matrix fits the pictures' %dx%d, and is used for that size",
        *(camera.width, camera.height, width, height),
    )
    return own


def _off_centre(camera: Camera) -> float:
    return max(abs(camera.cx / camera.width - 0.5), abs(camera.cy / camera.height - 0.5))
