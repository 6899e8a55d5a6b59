"""Projects points that are given as a ray and an inverse depth, so that they may be infinitely far.

A pose is the 4x4 matrix from a camera's optical frame to the map. Intrinsics are fx, fy, cx, cy.
"""

from typing import NamedTuple

import cv2
import numpy as np

from placewise_core.cameras import Camera
from sbow_localizer.geometry.corners import HEIGHT, WIDTH

LEAST_DEPTH = 0.05  # in the second camera, as a share of that in the first


class Projected(NamedTuple):
    pixels: np.ndarray  # ... x 2
    by_point: np.ndarray  # ... x 2 x 3, the derivative by the point in the camera's frame
    is_ahead: np.ndarray


def intrinsics_of(camera: Camera) -> np.ndarray:
    """For an edge map of its picture."""
    return np.array(camera.resized(WIDTH, HEIGHT)[2:6])


def zoomed(intrinsics: np.ndarray, change: float) -> np.ndarray:
    """With `change` added to the logarithm of the focal length."""
    return intrinsics * np.exp([change, change, 0, 0])


def rays_of(pixels: np.ndarray, intrinsics: np.ndarray) -> np.ndarray:
    """With a z of 1."""
    tangents = (pixels - intrinsics[..., 2:]) / intrinsics[..., :2]
    return np.concatenate([tangents, np.ones_like(tangents[..., :1])], axis=-1)


def project(points: np.ndarray, intrinsics: np.ndarray) -> Projected:
    """From points in the camera's frame, at any scale."""
    depth = np.maximum(points[..., 2:], LEAST_DEPTH)
    tangents, focal = points[..., :2] / depth, intrinsics[..., :2] / depth
    by_point = np.zeros((*points.shape[:-1], 2, 3))
    by_point[..., 0, 0], by_point[..., 1, 1] = focal[..., 0], focal[..., 1]
    by_point[..., 2] = -focal * tangents
    return Projected(
        tangents * intrinsics[..., :2] + intrinsics[..., 2:], by_point, points[..., 2] > LEAST_DEPTH
    )


def by_pose(by_world: np.ndarray, offsets: np.ndarray, inverse_depths: np.ndarray) -> np.ndarray:
    """The derivative by a camera's shift and turn in the map's axes, from that by the offset to its point."""
    arms, ahead, behind = offsets[..., None, :], [1, 2, 0], [2, 0, 1]
    turn = (
        by_world[..., ahead] * arms[..., behind] - by_world[..., behind] * arms[..., ahead]
    )  # np.cross is slow
    return np.concatenate([-by_world * inverse_depths[..., None, None], turn], axis=-1)


def stepped(pose: np.ndarray, step: np.ndarray) -> np.ndarray:
    """After a shift and a turn about its own centre, both in the map's axes."""
    moved = pose.copy()
    moved[:3, :3], moved[:3, 3] = cv2.Rodrigues(step[3:6])[0] @ pose[:3, :3], pose[:3, 3] + step[:3]
    return moved
