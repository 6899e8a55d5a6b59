"""How a frame follows from the one before: is the view new, is it frozen, has the robot been carried?"""

import math
from enum import Enum, auto

import cv2
import numpy as np
from scipy.spatial import KDTree

from placewise_core.geometry import ORIGIN, Pose, motion_between
from sbow_localizer.geometry.scan_match import USED_BEAMS, placed
from sbow_localizer.retrieval.block_match import match_blocks
from sbow_localizer.retrieval.descriptors import pack, view_similarity
from sbow_localizer.tracking.view import View

NEW_VIEW_SIMILARITY = 0.6
STANDSTILL, NEW_VIEW_MOTION = (0.1, math.radians(5)), (0.3, math.radians(12))  # metres and radians
FROZEN_DIFFERENCE = 2  # grey levels, at most, in any pixel
# Two views in a row are at least this similar: at rest, and after a motion of NEW_VIEW_MOTION or twice that.
LEAST_SIMILARITIES = (0.42, 0.25, 0.0)
ODOMETRY_JUMP = 2.0  # metres, against the step before
SAME_RETURN, LEAST_SAME_SHARE, LEAST_RETURNS = 0.25, 0.4, 40


class Change(Enum):
    SAME = auto()  # it repeats the current view, so its evidence replaces that view's
    NEW = auto()
    JUMP = auto()  # the pictures or the scans changed in a way that the odometry does not explain
    FROZEN = auto()


class Continuity:
    def __init__(self) -> None:
        self._last: View | None = None
        self._first_sight: View | None = None  # of the current view
        self._unchanged_since: Pose | None = None
        self._step = 0.0

    def settle(self) -> None:
        """Count the next frame as a new view."""
        self._first_sight = None

    def follow(self, view: View, mask: np.ndarray) -> Change:
        """`mask` says which patches show the scene."""
        last, self._last = self._last, view
        odometry = view.frame.odometry
        if last and not view.is_blank and cv2.norm(view.grey, last.grey, cv2.NORM_INF) <= FROZEN_DIFFERENCE:
            if (motion := motion_between(self._unchanged_since, odometry)) and _size(motion, STANDSTILL) > 1:
                return Change.FROZEN
            self._unchanged_since = self._unchanged_since or odometry
        else:
            self._unchanged_since = odometry
        change = Change.JUMP if last and self._has_jumped(last, view, mask) else self._novelty(view, mask)
        if change != Change.SAME:
            self._first_sight = view
        return change

    def _novelty(self, view: View, mask: np.ndarray) -> Change:
        if (first := self._first_sight) is None or first.is_blank != view.is_blank:
            return Change.NEW
        if motion := motion_between(first.frame.odometry, view.frame.odometry):
            if _size(motion, STANDSTILL) < 1:
                return Change.SAME
            if _size(motion, NEW_VIEW_MOTION) > 1:
                return Change.NEW
        similarity = view_similarity(view.descriptors * mask[..., None], first.descriptors) / max(
            mask.mean(), 0.1
        )
        return Change.SAME if view.is_blank or similarity >= NEW_VIEW_SIMILARITY else Change.NEW

    def _has_jumped(self, last: View, view: View, mask: np.ndarray) -> bool:
        if not (motion := motion_between(last.frame.odometry, view.frame.odometry)):
            return False
        step, self._step = self._step, ORIGIN.distance_to(motion)
        if self._step > step + ODOMETRY_JUMP or _have_scans_jumped(last, view, motion):
            return True
        if last.is_blank or view.is_blank:  # a robot that drives may come to a bare wall
            return view.is_blank and not last.is_blank and _size(motion, STANDSTILL) < 0.05
        least = np.interp(_size(motion, NEW_VIEW_MOTION), (0, 1, 3), LEAST_SIMILARITIES)
        earlier = pack(last.descriptors)[None], mask[None]
        return bool(match_blocks(view.descriptors, view.weights, *earlier).similarity[0] < least)


def _size(motion: Pose, unit: tuple[float, float]) -> float:
    return max(math.hypot(motion.x, motion.y) / unit[0], abs(motion.yaw) / unit[1])


def _have_scans_jumped(last: View, view: View, motion: Pose) -> bool:
    if not (last.frame.scan and view.frame.scan) or _size(motion, NEW_VIEW_MOTION) > 3:
        return False
    before, now = last.frame.scan.returns(), view.frame.scan.thinned(USED_BEAMS).returns()
    if min(len(before), len(now)) < LEAST_RETURNS:
        return False
    tolerance = SAME_RETURN + 0.3 * abs(motion.yaw) * np.hypot(*now.T)
    return bool(np.mean(KDTree(before).query(placed(motion, now))[0] < tolerance) < LEAST_SAME_SHARE)
