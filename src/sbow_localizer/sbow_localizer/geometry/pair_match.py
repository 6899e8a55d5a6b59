"""Finds a keyframe's corners in another picture: first roughly by blocks or by a pose, then to the pixel."""

from typing import NamedTuple

import cv2
import numpy as np

from placewise_core.inference.identity import GRID_COLUMNS
from sbow_localizer.geometry.corners import HEIGHT, WIDTH, track
from sbow_localizer.retrieval.block_match import BLOCK_COLUMNS, BLOCK_ROWS, BLOCKS, POSITIONS

PATCH = WIDTH / GRID_COLUMNS  # pixels of an edge map
BLOCK_CENTRES = np.indices((BLOCK_ROWS, BLOCK_COLUMNS)).reshape(2, -1).T[:, ::-1] * 2 * PATCH + PATCH - 0.5
POSITION_CENTRES = np.indices(POSITIONS).reshape(2, -1).T[:, ::-1] * PATCH - 0.5
CENTRE = np.array([WIDTH, HEIGHT]) / 2
ROBUST_SCALES = (3.0, 2.0, 1.5, 1.5)  # patches
PARALLAX_COST = 0.015  # of similarity, for a square patch of distance from the affine fit
LARGEST_ZOOM = 2.5
MARGIN = 3  # pixels


class Guess(NamedTuple):
    """Where a keyframe's corners should lie in another picture."""

    warp: np.ndarray  # a 3x3 homography from the keyframe, for the shape of the windows
    points: np.ndarray
    levels: int  # of the pyramid; more for a rougher guess


class PairMatch(NamedTuple):
    """A row for each of a keyframe's corners."""

    seen: np.ndarray  # where it lies in the other picture
    is_in_view: np.ndarray
    is_found: np.ndarray


def guess_from_blocks(volume: np.ndarray, corners: np.ndarray) -> Guess:
    """An affine fit to the blocks' best positions, plus each block's own parallax."""
    fits = volume.reshape(BLOCKS, -1)
    affine = _affine_fit(POSITION_CENTRES[fits.argmax(axis=1)], fits.max(axis=1).clip(1e-3) ** 2)
    expected = _apply(affine, BLOCK_CENTRES)
    distances = np.square((POSITION_CENTRES - expected[:, None]) / PATCH).sum(axis=2)
    near = fits - PARALLAX_COST * distances
    weights = np.exp(40 * (near - near.max(axis=1, keepdims=True)))
    parallax = weights @ POSITION_CENTRES / weights.sum(axis=1, keepdims=True) - expected
    parallax[~_is_inside(expected)] = 0
    field = parallax.reshape(BLOCK_ROWS, BLOCK_COLUMNS, 2).astype(np.float32)
    at = ((corners + 0.5) / (2 * PATCH) - 0.5).astype(np.float32)[None]
    own = (
        cv2.remap(field, at, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)[0]
        if len(corners)
        else 0
    )
    return Guess(affine, _apply(affine, corners) + own, levels=2)


def guess_from_points(corners: np.ndarray, points: np.ndarray) -> Guess | None:
    """From the corners' projections. None if too few of them lie in the picture."""
    inside = _is_inside(points)
    if inside.sum() < 8:
        return None
    warp = cv2.findHomography(corners[inside], points[inside].astype(np.float32))[0]
    if warp is None or not _is_gentle(warp, corners[inside]):
        warp = _affine_fit(points[inside], np.ones(inside.sum()), corners[inside])
    return Guess(warp, points, levels=1)


def match_pair(edges: np.ndarray, corners: np.ndarray, other: np.ndarray, guess: Guess) -> PairMatch:
    """The other picture is warped into the keyframe's shape, since a tracker's window cannot turn or grow."""
    is_in_view = _is_inside(guess.points)
    warped = cv2.warpPerspective(
        other, guess.warp, (WIDTH, HEIGHT), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, borderValue=60
    )
    starts = _apply(np.linalg.inv(guess.warp), guess.points[is_in_view])
    tracks = track(edges, np.ascontiguousarray(corners[is_in_view], np.float32), warped, starts, guess.levels)
    seen, is_found = guess.points.copy(), np.zeros(len(corners), bool)
    seen[is_in_view], is_found[is_in_view] = _apply(guess.warp, tracks.ends), tracks.found
    return PairMatch(seen, is_in_view, is_found & _is_inside(seen))


def _affine_fit(targets: np.ndarray, weights: np.ndarray, sources: np.ndarray = BLOCK_CENTRES) -> np.ndarray:
    """Robust, from the commonest shift on, and held gently to a pure shift."""
    shifts, design = (
        (targets - sources) / PATCH,
        np.column_stack([(sources - CENTRE) / PATCH, np.ones(len(sources))]),
    )
    apart = np.square(shifts[:, None] - shifts).sum(axis=2)
    fitted = np.zeros((3, 2))
    fitted[2] = shifts[(np.exp(-apart / 8) @ weights).argmax()]
    stiffness = np.diag([10, 10, 1e-6]) * weights.mean()
    for scale in ROBUST_SCALES:
        errors = np.square(shifts - design @ fitted).sum(axis=1)
        weighted = design.T * (weights / (1 + errors / scale**2) ** 2)
        fitted = np.linalg.solve(weighted @ design + stiffness, weighted @ shifts)
    affine = np.eye(3)
    affine[:2, :2] += fitted[:2].T
    affine[:2, 2] = PATCH * fitted[2] - fitted[:2].T @ CENTRE
    if not _is_gentle(affine, CENTRE[None]):
        affine[:2] = np.column_stack([np.eye(2), PATCH * fitted[2]])
    return affine


def _is_gentle(warp: np.ndarray, points: np.ndarray) -> bool:
    """Whether it neither folds the picture nor changes its scale too much at those points."""
    depths = points @ warp[2, :2] + warp[2, 2]
    areas = np.linalg.det(warp) / np.where(depths == 0, 1e-9, depths) ** 3
    return bool(areas.min() > LARGEST_ZOOM**-2 and areas.max() < LARGEST_ZOOM**2)


def _apply(warp: np.ndarray, points: np.ndarray) -> np.ndarray:
    mapped = points @ warp[:, :2].T + warp[:, 2]
    return mapped[:, :2] / mapped[:, 2:]


def _is_inside(points: np.ndarray) -> np.ndarray:
    return np.asarray((np.abs(points - CENTRE) < CENTRE - MARGIN).all(axis=1))
