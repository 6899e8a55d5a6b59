"""Gives corners their depths by bundle adjustment, which also evens out the noise of a drive's poses.

A localizer's poses are out by centimetres and a degree, which would spoil depths from nearby views.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve
from scipy.spatial.transform import Rotation

from sbow_localizer.geometry.projection import by_pose, project, rays_of

POSE_DEVIATION = 0.01  # metres and radians, of a given pose against its neighbours
PIXEL_DEVIATION = 0.7
SHARED_NOISE = 4.0  # the corners of a pair share errors, such as those of the calibration
ROBUST_SCALES = (12.0, 6.0, 3.0, 2.0, 1.5, 1.5)  # pixels, one for each iteration
MAX_RESIDUAL = 2.0
UNKNOWN_INVERSE_DEPTH, UNKNOWN_DEVIATION = 0.25, 0.5
TRIED_INVERSE_DEPTHS = np.append(0, np.geomspace(0.02, 2.5, 15))
CHUNK = 64  # keyframes at a time


@dataclass(frozen=True)
class Tracks:
    """Each keyframe's corners, and where its partners see them."""

    intrinsics: np.ndarray  # keyframes x 4
    corners: np.ndarray  # keyframes x corners x 2; NaN for none
    partners: np.ndarray  # keyframes x partners
    seen: np.ndarray  # keyframes x partners x corners x 2; NaN where it was not found


class Residuals(NamedTuple):
    """For some keyframes x partners x corners."""

    errors: np.ndarray  # x and y, in pixels
    lengths: np.ndarray  # infinite where the corner was not found
    by_world: np.ndarray
    by_depth: np.ndarray
    directions: np.ndarray  # of the rays, in the map's axes
    offsets: np.ndarray  # from the partner to the point, times the inverse depth


def triangulate(tracks: Tracks, given: np.ndarray, start: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The cameras' poses, kept near those `given`, and each corner's inverse depth with its deviation."""
    poses, depths = start.copy(), np.empty(tracks.corners.shape[:2])
    for chunk in _chunks(poses):
        depths[chunk] = _best_of_tried(tracks, poses, chunk)
    for scale in ROBUST_SCALES:
        steps = _pose_steps(tracks, poses, given, depths, scale)
        poses[:, :3, 3] += steps[:, :3]
        poses[:, :3, :3] = Rotation.from_rotvec(steps[:, 3:]).as_matrix() @ poses[:, :3, :3]
        for chunk in _chunks(poses):
            residuals = _residuals(tracks, poses, depths[chunk], chunk)
            information, gradient = _depth_terms(residuals, _weights(residuals, scale), depths[chunk])
            depths[chunk] = (depths[chunk] + gradient / information).clip(-0.02, 4.0)
    deviations = np.empty_like(depths)
    for chunk in _chunks(poses):
        residuals = _residuals(tracks, poses, depths[chunk], chunk)
        fits, is_seen = residuals.lengths < MAX_RESIDUAL, np.isfinite(residuals.lengths)
        fits &= (2 * fits.sum(axis=1) >= is_seen.sum(axis=1))[:, None]
        deviations[chunk] = _depth_terms(residuals, fits / PIXEL_DEVIATION**2, depths[chunk])[0] ** -0.5
    return poses, fill_unknown(depths.clip(0), deviations)


def _chunks(poses: np.ndarray) -> Iterator[slice]:
    return (slice(start, start + CHUNK) for start in range(0, len(poses), CHUNK))


def _residuals(tracks: Tracks, poses: np.ndarray, depths: np.ndarray, chunk: slice) -> Residuals:
    own, partners = poses[chunk], poses[tracks.partners[chunk]]
    rays = rays_of(np.nan_to_num(tracks.corners[chunk]), tracks.intrinsics[chunk, None])
    directions = (rays @ own[:, :3, :3].swapaxes(1, 2))[:, None]
    baselines = (own[:, None, :3, 3] - partners[..., :3, 3])[:, :, None]
    offsets = directions + depths[:, None, :, None] * baselines
    turns = partners[..., :3, :3]
    projected = project(offsets @ turns, tracks.intrinsics[tracks.partners[chunk], None])
    errors = tracks.seen[chunk] - projected.pixels
    is_seen = np.isfinite(errors[..., 0]) & projected.is_ahead
    errors[~is_seen] = 0
    by_world = (projected.by_point.reshape(*turns.shape[:2], -1, 3) @ turns.swapaxes(2, 3)).reshape(
        *errors.shape, 3
    )
    by_depth = (by_world * baselines[..., None, :]).sum(axis=-1)
    lengths = np.where(is_seen, np.hypot(errors[..., 0], errors[..., 1]), np.inf)
    return Residuals(errors, lengths, by_world, by_depth, directions, offsets)


def _weights(residuals: Residuals, scale: float) -> np.ndarray:
    return 1 / (1 + (residuals.lengths / scale) ** 2) ** 2 / PIXEL_DEVIATION**2


def _best_of_tried(tracks: Tracks, poses: np.ndarray, chunk: slice) -> np.ndarray:
    shape = tracks.corners[chunk].shape[:2]
    lengths = (
        _residuals(tracks, poses, np.full(shape, tried), chunk).lengths for tried in TRIED_INVERSE_DEPTHS
    )
    agreement = np.array([(1 / (1 + (each / ROBUST_SCALES[0]) ** 2)).sum(axis=1) for each in lengths])
    agreement -= 1e-3 * np.abs(TRIED_INVERSE_DEPTHS - UNKNOWN_INVERSE_DEPTH)[:, None, None]
    return TRIED_INVERSE_DEPTHS[agreement.argmax(axis=0)]


def _depth_terms(
    residuals: Residuals, weights: np.ndarray, depths: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The information on each inverse depth, and the gradient that pulls it."""
    information = (weights * np.square(residuals.by_depth).sum(axis=-1)).sum(axis=1)
    gradient = (weights * (residuals.by_depth * residuals.errors).sum(axis=-1)).sum(axis=1)
    prior = UNKNOWN_DEVIATION**-2
    return information + prior, gradient + prior * (UNKNOWN_INVERSE_DEPTH - depths)


def _pose_steps(
    tracks: Tracks, poses: np.ndarray, given: np.ndarray, depths: np.ndarray, scale: float
) -> np.ndarray:
    """One Gauss-Newton step, with the depths eliminated keyframe by keyframe."""
    size = 6 * len(poses)
    turned = Rotation.from_matrix(given[:, :3, :3] @ poses[:, :3, :3].swapaxes(1, 2)).as_rotvec()
    prior = np.full(size, (SHARED_NOISE / POSE_DEVIATION) ** 2)
    gradient = prior * np.hstack([given[:, :3, 3] - poses[:, :3, 3], turned]).ravel()
    members = np.column_stack([np.arange(len(poses)), tracks.partners])
    indices = (6 * members[..., None] + np.arange(6)).reshape(len(poses), -1)
    blocks = np.empty((*indices.shape, indices.shape[1]))
    for chunk in _chunks(poses):
        blocks[chunk], pulls = _reduced_system(
            _residuals(tracks, poses, depths[chunk], chunk), depths[chunk], scale
        )
        np.add.at(gradient, indices[chunk], pulls)
    rows, columns = np.broadcast_arrays(indices[:, :, None], indices[:, None])
    matrix = sparse.coo_array((blocks.ravel(), (rows.ravel(), columns.ravel())), (size, size)) + sparse.diags(
        prior
    )
    return spsolve(sparse.csc_matrix(matrix), gradient).reshape(-1, 6)


def _reduced_system(residuals: Residuals, depths: np.ndarray, scale: float) -> tuple[np.ndarray, np.ndarray]:
    """For each keyframe, over its own pose and then its partners'."""
    keyframes, partners, corners = residuals.lengths.shape
    weights, inverse_depths = _weights(residuals, scale), depths[:, None]
    jacobian = np.zeros((keyframes, partners, corners, 2, 1 + partners, 6))
    jacobian[..., 0, :] = -by_pose(residuals.by_world, residuals.directions, inverse_depths)
    of_partners = by_pose(residuals.by_world, residuals.offsets, inverse_depths)
    for partner in range(partners):
        jacobian[:, partner, :, :, 1 + partner] = of_partners[:, partner]
    jacobian = jacobian.reshape(keyframes, partners, corners, 2, -1)
    weighted = jacobian * weights[..., None, None]
    flat = weighted.reshape(keyframes, -1, jacobian.shape[-1]).swapaxes(1, 2)
    coupling = np.einsum("kpcd,kpcdj->kcj", residuals.by_depth, weighted)
    information, gradient = _depth_terms(residuals, weights, depths)
    eliminated = (coupling / information[..., None]).swapaxes(1, 2)
    matrix = flat @ jacobian.reshape(keyframes, -1, jacobian.shape[-1]) - eliminated @ coupling
    pulls = flat @ residuals.errors.reshape(keyframes, -1, 1) - eliminated @ gradient[..., None]
    return matrix, pulls[..., 0]


def fill_unknown(depths: np.ndarray, deviations: np.ndarray) -> np.ndarray:
    """A corner that no partner placed is taken to be about as far as the others of its keyframe."""
    is_known = deviations < UNKNOWN_DEVIATION / 2
    counts = is_known.sum(axis=1, keepdims=True)
    usual = ((depths * is_known).sum(axis=1, keepdims=True) + UNKNOWN_INVERSE_DEPTH) / (counts + 1)
    return np.stack(
        [np.where(is_known, depths, usual), np.where(is_known, deviations, UNKNOWN_DEVIATION)], axis=-1
    )
