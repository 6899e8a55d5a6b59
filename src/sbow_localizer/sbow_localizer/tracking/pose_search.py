"""Finds the pose of a view near a keyframe: from the prediction if that fits, or else from the pictures."""

import math
from typing import NamedTuple

import numpy as np

from placewise_core.cameras import flattened
from placewise_core.optics import are_alike
from sbow_localizer.geometry.pair_match import PairMatch, guess_from_blocks, guess_from_points, match_pair
from sbow_localizer.geometry.pose_solver import Points, Solution, solve_pose, turned_towards, with_free_focal
from sbow_localizer.geometry.projection import intrinsics_of, zoomed
from sbow_localizer.geometry.triangulation import UNKNOWN_DEVIATION
from sbow_localizer.maps.keyframe_map import KeyframeMap
from sbow_localizer.maps.places import Places
from sbow_localizer.retrieval.candidates import Candidates
from sbow_localizer.tracking.fix import CONSISTENT, Estimate
from sbow_localizer.tracking.focal_check import LARGEST_CHANGE, FocalChange, FocalCheck
from sbow_localizer.tracking.view import View

LEAST_IN_VIEW, LEAST_FOUND = 30, 12
ENOUGH_FOUND, MOST_KEYFRAMES, OVERLAPPING = 50, 3, 6.0  # corners, keyframes, spacings
NEAR_KEYFRAMES = 40
LEAST_INLIERS, LEAST_SHARE = 20, 0.15
SURE_SHARE = 0.3  # with which a pose that was predicted needs no search for a better one
PREDICTED_MERIT = 1.3  # a solution near the prediction wins unless another has this many times its inliers
OTHER_FOCALS, OTHER_FOCAL_MERIT = (-0.25, 0.2, 0.4), 1.1  # changes to its logarithm
# The points of a map share their errors, so these do not average out as least squares assumes.
INFLATION = 4.0
MINIMAL_SAMPLE = 3  # points, which fix a pose
LEAST_DEVIATIONS = np.array([0.02, 0.02, math.radians(0.5)])
BASELINE_ERRORS = np.array([0.04, 0.04, math.radians(0.4)])  # for a metre from the nearest keyframe


class Solved(NamedTuple):
    estimate: Estimate  # of the base
    inliers: int
    share: float  # of the corners that should be in view
    focal_change: FocalChange | None = None


class Attempt(NamedTuple):
    solution: Solution
    points: Points
    seen: np.ndarray
    in_view: int
    matches: dict[int, PairMatch]  # by keyframe

    @property
    def merit(self) -> float:
        return self.solution.score / max(self.in_view, LEAST_IN_VIEW)


class PoseSearch:
    def __init__(self, keyframe_map: KeyframeMap, places: Places, focal_check: FocalCheck) -> None:
        self._map, self._keyframes, self._places = keyframe_map, keyframe_map.keyframes, places
        self._focal_check = focal_check
        self._view: View | None = None
        self._matches: dict[int, PairMatch] = {}  # with that view, by keyframe

    def match_by_blocks(self, view: View, found: Candidates, index: int) -> PairMatch:
        keyframe = int(found.keyframes[index])
        if view is not self._view:
            self._view, self._matches = view, {}
        if keyframe not in self._matches:
            corners = self._map.corners_of(keyframe)[:, :2]
            guess = guess_from_blocks(found.volume[:, :, index], corners)
            self._matches[keyframe] = match_pair(self._map.edges_of(keyframe), corners, view.edges, guess)
        return self._matches[keyframe]

    def solve(
        self, view: View, found: Candidates, index: int, predicted: Estimate | None
    ) -> tuple[PairMatch, Solved | None]:
        """Until the focal length is confirmed, each view measures it too."""
        keyframe, check = int(found.keyframes[index]), self._focal_check
        camera = view.frame.view_camera or self._keyframes.camera(keyframe)
        assert camera
        given = intrinsics_of(camera)
        match, attempt = self._attempt(
            view, found, index, predicted, zoomed(given, check.change * check.is_wrong)
        )
        solved, is_maps_camera = self._judged(view, keyframe, attempt), self._is_maps_camera(view, keyframe)
        # A view without a pose is most often just off the map, so few of those are worth the measuring.
        is_suspect = not is_maps_camera and index == found.similarity.argmax()
        if not attempt or check.is_confirmed or not (solved or is_suspect):
            return match, solved
        starts = [attempt]
        for change in () if predicted or check.is_wrong else OTHER_FOCALS:
            starts += filter(None, [self._from_pictures(view, found, index, match, zoomed(given, change))])
        free = self._refocused(view, keyframe, max(starts, key=lambda each: each.merit))
        deviation = math.sqrt(np.linalg.inv(information_of(free.solution))[6, 6])
        measured = FocalChange(math.log(free.solution.intrinsics[0] / given[0]), deviation)
        is_other = abs(measured.change) > LARGEST_CHANGE and free.merit > OTHER_FOCAL_MERIT * attempt.merit
        if is_maps_camera and not (is_other or check.is_wrong):
            measured = measured._replace(change=0.0)
        else:
            solved = self._judged(view, keyframe, free)
        return match, solved and solved._replace(focal_change=measured)

    def _attempt(
        self, view: View, found: Candidates, index: int, predicted: Estimate | None, intrinsics: np.ndarray
    ) -> tuple[PairMatch, Attempt | None]:
        keyframe, near = int(found.keyframes[index]), None
        if predicted:
            camera = view.camera_at(predicted.pose, self._keyframes.camera_poses[keyframe])
            near = self._guided(view, keyframe, camera, intrinsics)
            solved = self._judged(view, keyframe, near)
            is_sure = (
                solved and solved.share >= SURE_SHARE and predicted.surprise(solved.estimate) < CONSISTENT
            )
            if near and is_sure and keyframe in near.matches:
                return near.matches[keyframe], near
            near = near if solved else None
        match = self.match_by_blocks(view, found, index)
        other = self._from_pictures(view, found, index, match, intrinsics)
        is_better = other and (not near or other.solution.score > PREDICTED_MERIT * near.solution.score)
        return match, other if is_better else near

    def _from_pictures(
        self, view: View, found: Candidates, index: int, match: PairMatch, intrinsics: np.ndarray
    ) -> Attempt | None:
        start = self._rough_pose(view, found, index, match, intrinsics)
        return None if start is None else self._guided(view, int(found.keyframes[index]), start, intrinsics)

    def _refocused(self, view: View, keyframe: int, attempt: Attempt) -> Attempt:
        """A wrong focal length misses the near points, which tell most, so they are looked for again."""
        first = with_free_focal(attempt.points, attempt.seen, attempt.solution)
        attempt = self._guided(view, keyframe, first.pose, first.intrinsics) or attempt
        return attempt._replace(solution=with_free_focal(attempt.points, attempt.seen, attempt.solution))

    def _points(self, keyframe: int) -> Points:
        camera = self._keyframes.camera(keyframe)
        assert camera
        corners = self._map.corners_of(keyframe)
        return Points.of_keyframe(corners, self._keyframes.camera_poses[keyframe], intrinsics_of(camera))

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
            if sum(map(len, seen)) < ENOUGH_FOUND and self._keyframes.can_solve(found.keyframes[other]):
                more = self.match_by_blocks(view, found, other)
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
        for near in filter(self._keyframes.can_solve, chosen):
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

    def _is_maps_camera(self, view: View, keyframe: int) -> bool:
        own, mapped = (
            view.frame.camera,
            self._keyframes.cameras[self._keyframes.camera_ids[keyframe]].optics.camera,
        )
        return bool(own and mapped and are_alike(own, mapped) and not view.frame.is_camera_assumed)

    def _judged(self, view: View, keyframe: int, attempt: Attempt | None) -> Solved | None:
        if not attempt:
            return None
        solution, inliers = attempt.solution, attempt.points.chosen(attempt.solution.is_inlier)
        count, share = len(inliers.origins), len(inliers.origins) / max(attempt.in_view, LEAST_IN_VIEW)
        if count < LEAST_INLIERS or share < LEAST_SHARE:
            return None
        information = information_of(solution)
        information[6, 6] += self._focal_check.information(self._is_maps_camera(view, keyframe))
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
        return Solved(Estimate(flattened(base), covariance), count, share)


def information_of(solution: Solution) -> np.ndarray:
    """Inliers were picked to suit the pose, so they prove less the more matches it leaves unexplained."""
    unanimity = float(solution.is_inlier.mean()) ** MINIMAL_SAMPLE
    return solution.information * (unanimity / (INFLATION * float(np.clip(solution.noise, 0.3, 3)))) ** 2
