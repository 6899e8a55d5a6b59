"""The pose of a camera from the points of several keyframes, and where it sees them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import poselib

from sbow_localizer.geometry.corners import HEIGHT, WIDTH
from sbow_localizer.geometry.projection import by_pose, project, rays_of, stepped, zoomed
from sbow_localizer.geometry.triangulation import UNKNOWN_DEVIATION

PIXEL_DEVIATION = 1.0
ROUGH_SCALES, FINE_SCALES = (20.0, 8.0, 4.0), (3.0, 2.0, 2.0)  # in deviations, one for each iteration
MAX_RESIDUAL = 2.5  # deviations
LEAST_POINTS = 8
SETTLED_SHARE = 0.85  # of inliers, which RANSAC would not improve on
RANSAC = {"max_reproj_error": 4.0, "min_iterations": 30, "max_iterations": 300, "success_prob": 0.995}
FARTHEST = 200.0  # metres, for RANSAC, which needs finite points
WIDEST_DEVIATIONS = np.array([5.0, 5.0, 5.0, 1.0, 1.0, 1.0, 0.5])  # only keep the equations solvable


class Points(NamedTuple):
    """Corners of keyframes in the map's axes, a row each."""

    origins: np.ndarray  # their cameras' centres
    directions: np.ndarray  # to depth 1
    inverse_depths: np.ndarray
    deviations: np.ndarray  # of those

    @classmethod
    def of_keyframe(cls, corners: np.ndarray, pose: np.ndarray, intrinsics: np.ndarray) -> Points:
        """`corners` are rows of x, y, inverse depth and its deviation."""
        directions = rays_of(corners[:, :2], intrinsics) @ pose[:3, :3].T
        return cls(np.broadcast_to(pose[:3, 3], directions.shape), directions, corners[:, 2], corners[:, 3])

    @classmethod
    def joined(cls, parts: Iterable[Points]) -> Points:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def chosen(self, rows: np.ndarray) -> Points:
        return Points(*(values[rows] for values in self))

    def offsets(self, pose: np.ndarray) -> np.ndarray:
        """From a camera to each point, times the point's inverse depth."""
        return self.directions + self.inverse_depths[:, None] * (self.origins - pose[:3, 3])

    def pixels(self, pose: np.ndarray, intrinsics: np.ndarray) -> np.ndarray:
        projected = project(self.offsets(pose) @ pose[:3, :3], intrinsics)
        return np.where(projected.is_ahead[:, None], projected.pixels, -1e3)


@dataclass(frozen=True)
class Solution:
    pose: np.ndarray
    intrinsics: np.ndarray
    # Over the shift and the turn in the map's axes, and the logarithm of the focal length.
    information: np.ndarray
    is_inlier: np.ndarray
    score: float  # a soft count of the inliers
    noise: float  # their residual, in deviations


def solve_pose(
    points: Points,
    seen: np.ndarray,
    intrinsics: np.ndarray,
    starts: Sequence[np.ndarray],
) -> Solution | None:
    """The best of the `starts` and of what RANSAC finds, after robust refinement."""
    if len(seen) < LEAST_POINTS:
        return None
    tried = [_refine(points, seen, intrinsics, start, ROUGH_SCALES) for start in starts]
    is_settled = any(each.is_inlier.mean() >= SETTLED_SHARE for each in tried)
    if not is_settled and (found := _ransac(points, seen, intrinsics)) is not None:
        tried.append(_refine(points, seen, intrinsics, found, ()))
    if not tried:
        return None
    best = _refine(points, seen, intrinsics, max(tried, key=lambda each: each.score).pose, FINE_SCALES)
    return best if best.is_inlier.sum() >= LEAST_POINTS else None


def with_free_focal(points: Points, seen: np.ndarray, solution: Solution) -> Solution:
    """Refined once more, together with the focal length."""
    return _refine(points, seen, solution.intrinsics, solution.pose, (5.0, *FINE_SCALES, 2.0), unknowns=7)


def turned_towards(pose: np.ndarray, points: Points, seen: np.ndarray, intrinsics: np.ndarray) -> np.ndarray:
    """A keyframe's pose, turned on the spot so that its corners lie nearest to where they are seen."""
    rays, directions = (
        v / np.linalg.norm(v, axis=1, keepdims=True) for v in (rays_of(seen, intrinsics), points.directions)
    )
    turned, weights = pose.copy(), np.ones(len(rays))
    for scale in (0.1, 0.05, 0.05):
        left, _, right = np.linalg.svd((directions.T * weights) @ rays)
        turned[:3, :3] = left @ np.diag([1, 1, np.linalg.det(left @ right)]) @ right
        weights = 1 / (1 + np.square(rays @ turned[:3, :3].T - directions).sum(axis=1) / scale**2) ** 2
    return turned


def _ransac(points: Points, seen: np.ndarray, intrinsics: np.ndarray) -> np.ndarray | None:
    known = points.deviations < UNKNOWN_DEVIATION
    if known.sum() < LEAST_POINTS:
        return None
    centre = points.origins[0]  # the map's coordinates may be large
    depths = 1 / np.maximum(points.inverse_depths[known, None], 1 / FARTHEST)
    positions = points.origins[known] - centre + depths * points.directions[known]
    camera = {"model": "PINHOLE", "width": WIDTH, "height": HEIGHT, "params": intrinsics.tolist()}
    found, _ = poselib.estimate_absolute_pose(
        seen[known].astype(float), positions, camera, RANSAC, {"max_iterations": 0}
    )
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = found.R.T, found.center() + centre
    return pose if np.isfinite(pose).all() else None


def _refine(
    points: Points,
    seen: np.ndarray,
    intrinsics: np.ndarray,
    pose: np.ndarray,
    scales: Sequence[float],
    unknowns: int = 6,
) -> Solution:
    """A point whose depth is unsure may slide along its epipolar line, so one without any still counts."""
    for scale in (*scales, None):
        offsets = points.offsets(pose)
        projected = project(offsets @ pose[:3, :3], intrinsics)
        by_world = projected.by_point @ pose[:3, :3].T
        slide = np.einsum("ndk,nk->nd", by_world, points.origins - pose[:3, 3]) * points.deviations[:, None]
        length = np.hypot(slide[:, :1], slide[:, 1:]) + 1e-9
        along = slide / length
        whitening = np.stack(
            [along / np.hypot(PIXEL_DEVIATION, length), along[:, ::-1] * [-1, 1] / PIXEL_DEVIATION], 1
        )
        whitening[length[:, 0] < 1e-6] = np.eye(2) / PIXEL_DEVIATION
        errors = np.einsum("nij,nj->ni", whitening, seen - projected.pixels)
        squares = np.where(projected.is_ahead, np.square(errors).sum(axis=1), np.inf)
        by_focal = (projected.pixels - intrinsics[2:])[..., None]
        jacobian = whitening @ np.concatenate(
            [by_pose(by_world, offsets, points.inverse_depths), by_focal], axis=2
        )
        weights = 1 / (1 + squares / (scale or FINE_SCALES[-1]) ** 2) ** 2
        weighted = (jacobian * weights[:, None, None]).reshape(-1, 7).T
        information = weighted @ jacobian.reshape(-1, 7) + np.diag(WIDEST_DEVIATIONS**-2)
        gradient = weighted @ errors.ravel()
        if scale:
            step = np.linalg.solve(information[:unknowns, :unknowns], gradient[:unknowns])
            pose, intrinsics = stepped(pose, step), zoomed(intrinsics, float(step[6:].sum().clip(-0.2, 0.2)))
    is_inlier = squares < MAX_RESIDUAL**2
    noise = math.sqrt(squares[is_inlier].mean() / 2) if is_inlier.any() else math.inf
    # A long epipolar line explains many a chance match, so those count less.
    score = float((weights / np.hypot(1, length[:, 0] / 10) ** 0.5).sum())
    return Solution(pose, intrinsics, information, is_inlier, score, noise)
