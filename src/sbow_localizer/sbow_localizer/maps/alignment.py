"""Brings a further drive into a map's frame, from the fixes that it got on that map."""

from collections.abc import Sequence

import numpy as np

from placewise_core.errors import PlacewiseError
from placewise_core.geometry import Pose, moved, wrap_angle
from sbow_localizer.tracking.fix import CHI_SQUARE_95, Estimate, Fix

MIN_FIXES = 5
MIN_AGREEING = 0.8
TOLERANCE = 2.0  # spacings
POSE_DEVIATIONS = np.array([0.05, 0.05, 0.015])  # of a localizer's poses
LEAST_RESIDUAL = 0.02  # metres
HEADING_LEVER = 2.0  # metres: a pose is fitted as its position and a point this far ahead
MAX_GAP = 15  # frames without a fix that are bridged along a route
NEAR_END = 3  # frames


class AlignmentError(PlacewiseError):
    """The drive cannot be placed on the map."""


class NoOverlapError(AlignmentError):
    """The drive shows nothing that is on the map."""

    def __init__(self, found: int) -> None:
        super().__init__(f"only {found} of its keyframes are found on the map, of the {MIN_FIXES} needed")


def localized_frames(fixes: Sequence[Fix | None]) -> np.ndarray:
    frames = np.flatnonzero([fix is not None for fix in fixes])
    if len(frames) < MIN_FIXES:
        raise NoOverlapError(len(frames))
    return frames


def align_poses(poses: np.ndarray, fixes: Sequence[Fix | None], spacing: float) -> np.ndarray:
    """The drive's poses after the rigid motion that best fits its fixes."""
    frames = localized_frames(fixes)
    targets = np.array([fix.pose for fix in fixes if fix])
    given = (Estimate(Pose(*pose), np.diag(POSE_DEVIATIONS**2)) for pose in poses)
    surprises = [fix.estimate.surprise(pose) for fix, pose in zip(fixes, given, strict=True) if fix]
    if np.mean(np.less(surprises, CHI_SQUARE_95)) >= MIN_AGREEING:
        return poses  # it shares the map's origin, and its own poses are better than our fit

    sources, goals = _as_points(poses[frames]), _as_points(targets)
    weights = np.ones(len(frames))
    for scale in np.geomspace(100, spacing, 10):
        turn, shift = _fit(sources, goals, weights)
        residuals = np.abs(turn * sources + shift - goals).max(axis=1)
        weights = (1 + (residuals / scale) ** 2) ** -2
    agreeing = residuals < TOLERANCE * spacing
    if agreeing.mean() < MIN_AGREEING:
        raise AlignmentError(
            "no rigid motion lays it on the map: its poses drift, or it only looks like the map"
        )
    positions = _as_points(poses)[:, 0]
    reach = np.abs(positions - sources[agreeing].mean()).max()
    heading_error = max(np.median(residuals), LEAST_RESIDUAL) / np.ptp(
        np.abs(sources[agreeing] - sources[agreeing][0, 0])
    )
    if reach * heading_error > TOLERANCE * spacing:
        raise AlignmentError(
            "it overlaps the map too briefly to place its far end; drive more of the mapped route"
        )
    placed = turn * positions + shift
    return np.column_stack([placed.real, placed.imag, wrap_angle(poses[:, 2] + np.angle(turn))])


def align_route(fixes: Sequence[Fix | None], route: tuple[float, float]) -> np.ndarray:
    """Each frame's x along a route with the given ends; NaN for a frame that is not on it."""
    frames = localized_frames(fixes)
    known = np.array([fix.pose.x for fix in fixes if fix])
    along = np.full(len(fixes), np.nan)
    along[frames] = known
    for start, end, first, last in zip(frames, frames[1:], known, known[1:], strict=False):
        if end - start <= MAX_GAP and abs(last - first) <= NEAR_END * (end - start):
            along[start : end + 1] = np.linspace(first, last, end - start + 1)
    # A drive that runs on past an end extends the route.
    if known[0] - route[0] <= NEAR_END:
        along[: frames[0]] = known[0] + np.arange(-frames[0], 0)
    if route[1] - known[-1] <= NEAR_END:
        along[frames[-1] :] = known[-1] + np.arange(len(fixes) - frames[-1])
    return along


def _as_points(poses: np.ndarray) -> np.ndarray:
    """Two complex numbers for each pose."""
    return np.stack([poses[:, :2], moved(poses, Pose(HEADING_LEVER, 0, 0))[:, :2]], axis=1) @ [1, 1j]


def _fit(sources: np.ndarray, goals: np.ndarray, weights: np.ndarray) -> tuple[complex, complex]:
    source_centre, goal_centre = (
        np.average(points.mean(axis=1), weights=weights) for points in (sources, goals)
    )
    turn = np.exp(
        1j * np.angle(weights @ (np.conj(sources - source_centre) * (goals - goal_centre)).sum(axis=1))
    )
    return turn, goal_centre - turn * source_centre
