"""Checks a candidate in detail: do the keyframe's corners reappear in the view, and from what pose?"""

from dataclasses import dataclass

import cv2
import numpy as np

from sbow_localizer.geometry.corners import HEIGHT, WIDTH
from sbow_localizer.geometry.pair_match import PairMatch
from sbow_localizer.geometry.projection import intrinsics_of, rays_of
from sbow_localizer.maps.keyframe_map import KeyframeMap
from sbow_localizer.retrieval.candidates import Candidates
from sbow_localizer.retrieval.pole_match import refined_by_poles
from sbow_localizer.tracking.fix import Estimate
from sbow_localizer.tracking.pose_search import LEAST_FOUND, LEAST_IN_VIEW, PoseSearch, Solved
from sbow_localizer.tracking.view import View

EPIPOLAR_PIXELS = 1.0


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
    def __init__(self, keyframe_map: KeyframeMap, search: PoseSearch) -> None:
        self._map, self._keyframes, self._search = keyframe_map, keyframe_map.keyframes, search

    def verify(self, view: View, found: Candidates, index: int, predicted: Estimate | None) -> Verification:
        keyframe = int(found.keyframes[index])
        can_solve = self._keyframes.can_solve(keyframe)
        match, solved = self._search.solve(view, found, index, predicted) if can_solve else (None, None)
        corners, match = (
            self._map.corners_of(keyframe),
            match or self._search.match_by_blocks(view, found, index),
        )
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


def _fitting_one_motion(corners: np.ndarray, match: PairMatch) -> np.ndarray:
    found = np.flatnonzero(match.is_found)
    if len(found) < LEAST_FOUND:
        return found[:0]
    start, end = corners[found].astype(float), match.seen[found]
    fits = cv2.findFundamentalMat(start, end, cv2.FM_RANSAC, EPIPOLAR_PIXELS, 0.99, 200)[1]
    by_motion = found[:0] if fits is None else found[fits.ravel() > 0]
    unmoved = found[np.linalg.norm(end - start, axis=1) < EPIPOLAR_PIXELS]  # which fixes no epipolar line
    return max(by_motion, unmoved, key=len)
