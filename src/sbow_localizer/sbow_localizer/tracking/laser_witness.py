"""Holds a scan against the scans kept in the map, or else against the occupancy grid."""

from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from placewise_core.geometry import Pose
from placewise_core.occupancy import OccupancyGrid
from placewise_core.scans import Scan
from sbow_localizer.geometry.scan_match import REACH, ScanMatcher, grid_from_scans, placed
from sbow_localizer.maps.keyframes import Keyframes
from sbow_localizer.maps.places import FLOORS_APART
from sbow_localizer.settings import Settings
from sbow_localizer.tracking.fix import Estimate

CELL = 2.0  # metres; poses in one cell share a matcher
MOST_SCANS, SCAN_SPACING = 16, 0.7
SEARCHED_DEVIATIONS = np.array([0.05, 0.05, 0.02])  # beyond the estimate's own


class Verdict(Enum):
    SILENT = auto()  # there is no scan, or nothing to hold it against
    AGREES = auto()
    DOUBTS = auto()
    REFUTES = auto()


class Testimony(NamedTuple):
    verdict: Verdict
    estimate: Estimate  # refined, if it agrees
    share: float = 0.0


class LaserWitness:
    def __init__(self, keyframes: Keyframes, settings: Settings) -> None:
        self.grid: OccupancyGrid | None = None
        self._keyframes, self._settings = keyframes, settings
        self._scanned = np.flatnonzero(np.diff(keyframes.scans.starts))
        floors = FLOORS_APART * keyframes.floor_ids[self._scanned]
        self._tree = KDTree(np.column_stack([keyframes.poses[self._scanned, :2], floors]))
        self._matcher = lru_cache(8)(self._new_matcher)

    def testify(self, scan: Scan | None, floor: int, estimate: Estimate) -> Testimony:
        cell = round(estimate.pose.x / CELL), round(estimate.pose.y / CELL)
        if not (
            scan
            and self._keyframes.floors[floor].is_metric
            and (matcher := self._matcher(floor, cell, self.grid))
        ):
            return Testimony(Verdict.SILENT, estimate)
        fit = matcher.match(scan, estimate.pose, estimate.covariance + np.diag(SEARCHED_DEVIATIONS**2))
        if fit.judged < self._settings.least_returns:
            return Testimony(Verdict.SILENT, estimate)
        if fit.share < self._settings.agreeing_share:
            is_refuted = fit.share < self._settings.refuting_share
            return Testimony(Verdict.REFUTES if is_refuted else Verdict.DOUBTS, estimate, fit.share)
        # What the scan alone says: the fit, without the widened prior that it started from.
        widened = np.linalg.inv(estimate.covariance + np.diag(SEARCHED_DEVIATIONS**2))
        information = np.linalg.inv(fit.covariance) - widened + np.linalg.inv(estimate.covariance)
        return Testimony(Verdict.AGREES, Estimate(fit.pose, np.linalg.inv(information)), fit.share)

    def _new_matcher(
        self, floor: int, cell: tuple[int, int], grid: OccupancyGrid | None
    ) -> ScanMatcher | None:
        centre, keyframes = Pose(CELL * cell[0], CELL * cell[1], 0), self._keyframes
        near = self._scanned[self._tree.query_ball_point([*centre[:2], FLOORS_APART * floor], REACH)]
        if not len(near):
            return ScanMatcher(grid, centre) if grid and keyframes.floors[floor].is_anchored else None
        poses = keyframes.poses[near]
        order = np.argsort(np.hypot(*(poses[:, :2] - centre[:2]).T))
        spots = np.floor(poses[order] / [SCAN_SPACING, SCAN_SPACING, np.pi / 2])
        chosen = near[order[np.sort(np.unique(spots, axis=0, return_index=True)[1])[:MOST_SCANS]]]
        scans = (placed(keyframes.pose(keyframe), keyframes.scan(keyframe)) for keyframe in chosen)
        return ScanMatcher(grid_from_scans(centre, scans), centre)
