"""Gives each keyframe corners, and their depths from its neighbours along the drive."""

from collections import deque

import numpy as np

from placewise_core.cameras import Camera
from placewise_core.geometry import Pose, motion_between
from sbow_localizer.matching.corners import CORNERS, HEIGHT, WIDTH, decode_edges, find_corners, track

BASELINES = (-1.3, -0.4, 0.9)  # metres along the drive; from behind, nothing leaves the picture
MAX_NEIGHBOUR_STEPS = 11
MAX_NEIGHBOUR_TURN = 0.5
GUESSED_INVERSE_DEPTHS = (0.03, 0.12)
MAX_RESIDUAL = 1.5  # pixels
MIN_SENSITIVITY = 15.0  # pixels per unit of inverse depth; straight ahead, depth cannot be seen
MIN_INVERSE_DEPTH, MAX_INVERSE_DEPTH = 0.002, 2.0


class LandmarkFinder:
    """Works as the keyframes come, a few behind the newest."""

    def __init__(self) -> None:
        self._window: deque[tuple[Pose | None, bytes]] = deque(maxlen=2 * MAX_NEIGHBOUR_STEPS + 1)
        self._camera: Camera | None = None
        self._rows: list[np.ndarray] = []
        self._waiting = 0

    def add(self, edges: bytes, camera: Camera | None, pose: Pose | None) -> None:
        """`camera` is the one that the edges are drawn for, and `pose` is its own."""
        self._window.append((pose, edges))
        self._camera, self._waiting = camera and camera.resized(WIDTH, HEIGHT), self._waiting + 1
        if self._waiting > MAX_NEIGHBOUR_STEPS:
            self._find_next()

    def finish(self) -> np.ndarray:
        while self._waiting:
            self._find_next()
        return np.stack(self._rows)

    def _find_next(self) -> None:
        index, self._waiting = len(self._window) - self._waiting, self._waiting - 1
        (pose, jpeg), rows = self._window[index], np.full((CORNERS, 3), np.nan, np.float16)
        corners = find_corners(edges := decode_edges(jpeg))
        rows[: len(corners), :2] = corners
        if self._camera and pose and len(corners):
            others = [
                (decode_edges(self._window[n][1]), motion)
                for n, motion in self._neighbours(index, pose).items()
            ]
            rows[: len(corners), 2] = _inverse_depths(edges, corners, others, self._camera)
        self._rows.append(rows)

    def _neighbours(self, index: int, pose: Pose) -> dict[int, Pose]:
        chosen = {}
        for baseline in BASELINES:
            for step in range(1, MAX_NEIGHBOUR_STEPS + 1):
                other = index + step * int(np.sign(baseline))
                motion = (
                    motion_between(pose, self._window[other][0]) if 0 <= other < len(self._window) else None
                )
                if not motion or abs(motion.yaw) > MAX_NEIGHBOUR_TURN:
                    break
                if np.hypot(motion.x, motion.y) >= abs(baseline):
                    chosen[other] = motion
                    break
        return chosen


def _inverse_depths(
    edges: np.ndarray, corners: np.ndarray, others: list[tuple[np.ndarray, Pose]], camera: Camera
) -> np.ndarray:
    """The weighted mean over the neighbours, where they agree."""
    if not others:
        return np.full(len(corners), np.nan)
    estimates, sensitivity = np.swapaxes(
        [_triangulate(edges, corners, *other, camera) for other in others], 0, 1
    )
    weight = (sensitivity**2).sum(axis=0)
    mean = (estimates * sensitivity**2).sum(axis=0) / (weight + 1e-9)
    agree = (np.abs((estimates - mean) * sensitivity) < MAX_RESIDUAL).all(axis=0)
    is_known = agree & (weight > MIN_SENSITIVITY**2) & (mean > -0.02) & (mean < MAX_INVERSE_DEPTH)
    return np.where(is_known, np.maximum(mean, MIN_INVERSE_DEPTH), np.nan)


def _triangulate(
    edges: np.ndarray, corners: np.ndarray, other: np.ndarray, motion: Pose, camera: Camera
) -> np.ndarray:
    """Inverse depths from one neighbour, and the pixels by which a unit of each moves its corner (0 if lost).

    Depth comes from the horizontal parallax alone, since planar poses do not say how the camera pitched.
    """
    guesses = np.vstack([_project(corners, guess, motion, camera) for guess in GUESSED_INVERSE_DEPTHS])
    tracks = track(edges, np.tile(corners, (len(GUESSED_INVERSE_DEPTHS), 1)), other, guesses)
    best = tracks.correlation.reshape(-1, len(corners)).argmax(axis=0) * len(corners) + np.arange(
        len(corners)
    )
    ends, found = tracks.ends[best], tracks.found[best]
    left_here = (camera.cx - corners[:, 0]) / camera.fx
    left_there = np.tan(np.arctan((camera.cx - ends[:, 0]) / camera.fx) + motion.yaw)
    parallax = left_there * motion.x - motion.y
    inverse_depths = (left_there - left_here) * parallax / (parallax**2 + 1e-9)
    if found.any():
        rise = _project(corners, inverse_depths, motion, camera)[:, 1] - ends[:, 1]
        found &= np.abs(rise - np.median(rise[found])) < 2 * MAX_RESIDUAL
    return np.stack([inverse_depths, found * camera.fx * np.abs(parallax)])


def _project(
    corners: np.ndarray, inverse_depths: np.ndarray | float, motion: Pose, camera: Camera
) -> np.ndarray:
    """Where corners appear after a motion."""
    ahead = 1 - inverse_depths * motion.x
    left = (camera.cx - corners[:, 0]) / camera.fx - inverse_depths * motion.y
    cos, sin = np.cos(motion.yaw), np.sin(motion.yaw)
    depth = np.maximum(cos * ahead + sin * left, 0.1)
    across = camera.cx - camera.fx * (cos * left - sin * ahead) / depth
    return np.column_stack([across, camera.cy + (corners[:, 1] - camera.cy) / depth])
