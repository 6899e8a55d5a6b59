"""Checks a candidate in detail: do the keyframe's corners reappear in the view, and from what pose?"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from placewise_core.cameras import flattened, lifted
from placewise_core.geometry import Pose
from placewise_core.optics import are_alike
from sbow_localizer.geometry.corners import HEIGHT, WIDTH
from sbow_localizer.geometry.pair_match import PairMatch, guess_from_blocks, guess_from_points, match_pair
from sbow_localizer.geometry.pose_solver import Points, Solution, solve_pose, turned_towards
from sbow_localizer.geometry.projection import intrinsics_of, rays_of
from sbow_localizer.geometry.triangulation import UNKNOWN_DEVIATION
from sbow_localizer.maps.keyframe_map import KeyframeMap
from sbow_localizer.maps.places import Places
from sbow_localizer.retrieval.candidates import Candidates
from sbow_localizer.retrieval.pole_match import refined_by_poles
from sbow_localizer.tracking.fix import Estimate
from sbow_localizer.tracking.focal_check import FocalCheck
from sbow_localizer.tracking.view import View

LEAST_IN_VIEW, LEAST_FOUND = 30, 12
EPIPOLAR_PIXELS = 1.0
ENOUGH_FOUND, MOST_KEYFRAMES, OVERLAPPING = 50, 3, 6.0  # corners, keyframes, spacings
NEAR_KEYFRAMES = 40
LEAST_INLIERS, LEAST_SHARE = 20, 0.15
SURE_SHARE = 0.3  # with which a pose that was predicted needs no search for a better one
# The points of a map share their errors, so these do not average out as least squares assumes.
INFLATION = 4.0
LEAST_DEVIATIONS = np.array([0.02, 0.02, math.radians(0.5)])
BASELINE_ERRORS = np.array([0.04, 0.04, math.radians(0.4)])  # for a metre from the nearest keyframe
CONSISTENT = 14.0  # a squared Mahalanobis distance
PREDICTED_MERIT = 1.3  # a solution near the prediction wins unless another has this many times its inliers


class Solved(NamedTuple):
    estimate: Estimate  # of the base
    inliers: int
    share: float  # of the corners that should be in view
    focal_change: tuple[float, float]  # that would fit the view best, as a logarithm, and its deviation


class Attempt(NamedTuple):
    solution: Solution
    points: Points
    seen: np.ndarray
    in_view: int
    matches: dict[int, PairMatch]  # by keyframe


@dataclass(frozen=True)
class Verification:
    keyframe: int
    support: float  # the share of its corners in view that were found, and fit one motion of the camera
    offset: float  # how far right the scene lies in the view, as a fraction of its width
    matches: np.ndarray  # as in Fix
    can_solve: bool
    solved: Solved | None
    similarity: float

    @property
    def best_support(self) -> float:
        return max(self.support, self.solved.share if self.solved else 0.0)


class Verifier:
    def __init__(self, keyframe_map: KeyframeMap, places: Places, focal_check: FocalCheck) -> None:
        self._map, self._keyframes, self._places = keyframe_map, keyframe_map.keyframes, places
        self._focal_check = focal_check

    def can_solve(self, keyframe: int) -> bool:
        return bool(self._keyframes.floor(keyframe).is_metric and self._keyframes.camera(keyframe))

    def camera_at(self, base: Pose, view: View, keyframe: int) -> np.ndarray:
        """At the keyframe's height, since drives need not agree on where the floor lies."""
        camera = lifted(base) @ view.on_base
        camera[2, 3] = self._keyframes.camera_poses[keyframe, 2, 3]
        return camera

    def verify(self, view: View, found: Candidates, index: int, predicted: Estimate | None) -> Verification:
        keyframe = int(found.keyframes[index])
        can_solve = self.can_solve(keyframe)
        match, solved = self._solve(view, found, index, predicted) if can_solve else (None, None)
        corners, match = self._map.corners_of(keyframe), match or self._match_by_blocks(view, found, index)
        fitting = _fitting_one_motion(corners[:, :2], match)
        pairs = np.hstack([corners[fitting, :2], match.seen[fitting]])
        return Verification(
            keyframe=keyframe,
            support=len(pairs) / max(match.is_in_view.sum(), LEAST_IN_VIEW),
            offset=self._offset(view, keyframe, corners[:, :2], match),
            matches=(pairs + 0.5) / [WIDTH, HEIGHT, WIDTH, HEIGHT],
            can_solve=can_solve,
            solved=solved,
            similarity=float(found.similarity[index]),
        )

    def _match_by_blocks(self, view: View, found: Candidates, index: int) -> PairMatch:
        keyframe = found.keyframes[index]
        corners = self._map.corners_of(keyframe)
        guess = guess_from_blocks(found.volume[:, :, index], corners[:, :2])
        return match_pair(self._map.edges_of(keyframe), corners[:, :2], view.edges, guess)

    def _offset(self, view: View, keyframe: int, corners: np.ndarray, match: PairMatch) -> float:
        theirs, ours = self._keyframes.camera(keyframe), view.frame.view_camera
        if theirs and ours:  # as this camera would see them from the keyframe's pose
            corners = (
                rays_of(corners, intrinsics_of(theirs))[:, :2] * intrinsics_of(ours)[:2]
                + intrinsics_of(ours)[2:]
            )
        shifts = (match.seen - corners)[:, 0] / WIDTH
        if match.is_found.sum() >= LEAST_FOUND:
            return float(np.median(shifts[match.is_found]))
        rough = float(np.median(shifts[match.is_in_view])) if match.is_in_view.any() else 0.0
        return refined_by_poles(rough, view.poles, self._map.poles[keyframe])

    def _points(self, keyframe: int) -> Points:
        camera = self._keyframes.camera(keyframe)
        assert camera
        corners = self._map.corners_of(keyframe)
        return Points.of_keyframe(corners, self._keyframes.camera_poses[keyframe], intrinsics_of(camera))

    def _solve(
        self, view: View, found: Candidates, index: int, predicted: Estimate | None
    ) -> tuple[PairMatch, Solved | None]:
        """From the prediction, and unless that settles it, from the pictures alone."""
        keyframe = int(found.keyframes[index])
        camera = view.frame.view_camera or self._keyframes.camera(keyframe)
        assert camera
        intrinsics, near, near_solved = intrinsics_of(camera), None, None
        if predicted:
            near = self._guided(view, keyframe, self.camera_at(predicted.pose, view, keyframe), intrinsics)
            near_solved = self._judged(view, keyframe, near) if near else None
        if predicted and near and near_solved and keyframe in near.matches:
            is_sure = (
                near_solved.share >= SURE_SHARE and predicted.surprise(near_solved.estimate) < CONSISTENT
            )
            if is_sure:
                return near.matches[keyframe], near_solved
        match = self._match_by_blocks(view, found, index)
        start = self._rough_pose(view, found, index, match, intrinsics)
        free = None if start is None else self._guided(view, keyframe, start, intrinsics)
        solved = self._judged(view, keyframe, free) if free else None
        if near and near_solved and free and PREDICTED_MERIT * near.solution.score > free.solution.score:
            return match, near_solved
        return match, solved or near_solved

    def _rough_pose(
        self, view: View, found: Candidates, index: int, match: PairMatch, intrinsics: np.ndarray
    ) -> np.ndarray | None:
        """From the best keyframe's corners, and those of its neighbours if that leaves too few."""
        keyframe = int(found.keyframes[index])
        points, seen = [self._points(keyframe).chosen(match.is_found)], [match.seen[match.is_found]]
        is_near = self._places.distances(keyframe, found.keyframes) < OVERLAPPING
        is_near &= self._keyframes.drive_ids[found.keyframes] == self._keyframes.drive_ids[keyframe]
        others = [n for n in np.argsort(-found.similarity) if is_near[n] and n != index]
        for other in others[: MOST_KEYFRAMES - 1]:
            if sum(map(len, seen)) < ENOUGH_FOUND and self.can_solve(found.keyframes[other]):
                more = self._match_by_blocks(view, found, other)
                points.append(self._points(found.keyframes[other]).chosen(more.is_found))
                seen.append(more.seen[more.is_found])
        pose = self._keyframes.camera_poses[keyframe]
        starts = [turned_towards(pose, points[0], seen[0], intrinsics)] if len(seen[0]) > 2 else []
        solution = solve_pose(Points.joined(points), np.concatenate(seen), intrinsics, starts)
        return solution.pose if solution else None

    def _guided(self, view: View, keyframe: int, pose: np.ndarray, intrinsics: np.ndarray) -> Attempt | None:
        """Looks for the points of the nearest keyframes where a rough pose puts them, and solves again."""
        nearest = self._places.near_camera(pose, self._keyframes.floor_ids[keyframe], NEAR_KEYFRAMES)[1]
        # Two drives never line up to the pixel.
        nearest = nearest[self._keyframes.drive_ids[nearest] == self._keyframes.drive_ids[keyframe]]
        chosen = sorted(nearest[:MOST_KEYFRAMES].tolist(), key=lambda near: near != keyframe)
        parts, seen, matches = [], [], {}
        for near in filter(self.can_solve, chosen):
            points, corners = self._points(near), self._map.corners_of(near)[:, :2]
            if guess := guess_from_points(corners, points.pixels(pose, intrinsics)):
                matches[near] = match = match_pair(self._map.edges_of(near), corners, view.edges, guess)
                parts.append(points.chosen(match.is_found))
                seen.append(match.seen[match.is_found])
            if len(parts) > 1 and sum(map(len, seen)) > 2 * ENOUGH_FOUND:
                break
        if not parts:
            return None
        joined, pixels = Points.joined(parts), np.concatenate(seen)
        in_view = sum(int(match.is_in_view.sum()) for match in matches.values())
        solution = solve_pose(joined, pixels, intrinsics, [pose])
        return Attempt(solution, joined, pixels, in_view, matches) if solution else None

    def _judged(self, view: View, keyframe: int, attempt: Attempt) -> Solved | None:
        solution, inliers = attempt.solution, attempt.points.chosen(attempt.solution.is_inlier)
        count, share = len(inliers.origins), len(inliers.origins) / max(attempt.in_view, LEAST_IN_VIEW)
        if count < LEAST_INLIERS or share < LEAST_SHARE:
            return None
        information = solution.information / (INFLATION * max(solution.noise, 0.3)) ** 2
        focal_deviation = math.sqrt(np.linalg.inv(solution.information)[6, 6])
        focal_change = solution.focal_pull * focal_deviation**2, math.sqrt(np.linalg.inv(information)[6, 6])
        mapped = self._keyframes.cameras[self._keyframes.camera_ids[keyframe]].optics.camera
        is_maps_camera = bool(mapped and view.frame.camera and are_alike(view.frame.camera, mapped))
        information[6, 6] += self._focal_check.information(
            is_maps_camera and not view.frame.is_camera_assumed
        )
        base = solution.pose @ np.linalg.inv(view.on_base)
        lever = base[:3, 3] - solution.pose[:3, 3]
        to_base = np.zeros((3, 7))
        to_base[:2, :2], to_base[:2, 3:6], to_base[2, 5] = np.eye(2), np.cross(np.eye(3), lever).T[:2], 1
        # Without depths, the way from the keyframe is known but not how far it is.
        baseline = float(np.linalg.norm(inliers.origins - solution.pose[:3, 3], axis=1).min())
        known = np.count_nonzero(inliers.deviations < UNKNOWN_DEVIATION)
        unscaled = np.array([1, 1, 0]) * baseline * max(1 - known / LEAST_FOUND, 0)
        shared = LEAST_DEVIATIONS**2 + (BASELINE_ERRORS * baseline) ** 2 + unscaled**2
        covariance = to_base @ np.linalg.inv(information) @ to_base.T + np.diag(shared)
        pose = flattened(base)
        return Solved(Estimate(pose, covariance), count, share, focal_change)


def _fitting_one_motion(corners: np.ndarray, match: PairMatch) -> np.ndarray:
    found = np.flatnonzero(match.is_found)
    if len(found) < LEAST_FOUND:
        return found[:0]
    start, end = corners[found].astype(float), match.seen[found]
    fits = cv2.findFundamentalMat(start, end, cv2.FM_RANSAC, EPIPOLAR_PIXELS, 0.99, 200)[1]
    by_motion = found[:0] if fits is None else found[fits.ravel() > 0]
    unmoved = found[np.linalg.norm(end - start, axis=1) < EPIPOLAR_PIXELS]  # which fixes no epipolar line
    return max(by_motion, unmoved, key=len)
