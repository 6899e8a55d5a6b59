"""Lays a laser scan on an occupancy grid: it refines a pose, and says how well the two then fit."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial import KDTree

from placewise_core.geometry import Pose, wrap_angle
from placewise_core.occupancy import OccupancyGrid
from placewise_core.scans import Scan

REACH, RESOLUTION = 12.0, 0.05  # metres
USED_BEAMS = 180
LEVER = 3.0  # metres to a usual return
NEIGHBOURS, NEIGHBOURHOOD = 12, 0.3  # that give a cell its normal
ROBUST_SCALES = (0.3, 0.15, 0.1, 0.06, 0.05)  # metres, one for each iteration
RETURN_DEVIATION, INDEPENDENT_RETURNS = 0.04, 12  # neighbouring returns share the errors of the map
LEAST_CONSTRAINT = 0.03  # of the returns must hold a direction; less is the noise of a plain corridor's walls
NEAR_WALL, BEYOND_WALL = 0.15, 0.4  # metres
BLOCKED_WEIGHT = 0.5  # something new in the way is likelier than a wall that has gone


class ScanFit(NamedTuple):
    pose: Pose  # where the scan and the prior together put the base
    covariance: np.ndarray
    share: float  # of the returns that the grid knows about, those that lie on something occupied
    judged: int  # their number


def placed(pose: Pose, points: np.ndarray) -> np.ndarray:
    cos, sin = math.cos(pose.yaw), math.sin(pose.yaw)
    return points @ np.array([[cos, sin], [-sin, cos]]) + pose[:2]


def grid_from_scans(centre: Pose, scans: Iterable[np.ndarray]) -> OccupancyGrid:
    """Each scan is rows of x and y in the map: the laser, then its returns."""
    origin, side = Pose(centre.x - REACH, centre.y - REACH, 0), round(2 * REACH / RESOLUTION)
    hits, passes = np.zeros((2, side, side), np.uint8)
    for scan in scans:
        cells = (scan - origin[:2]) / RESOLUTION
        rays = cells[1:] - cells[0]
        lengths = np.linalg.norm(rays, axis=1, keepdims=True) + 1e-9
        ends = cells[0] + rays * (1 - NEAR_WALL / RESOLUTION / lengths).clip(0)
        lines = np.stack([np.broadcast_to(cells[0], ends.shape), ends], axis=1).astype(np.int32)
        passes += np.asarray(cv2.polylines(np.zeros_like(passes), list(lines), False, (1,)), np.uint8)
        columns, rows = np.floor(cells[1:][((cells[1:] >= 0) & (cells[1:] < side)).all(axis=1)]).astype(int).T
        hits[rows, columns] += 1
    is_occupied = 4 * hits > passes  # not what passed by while the map was made
    return OccupancyGrid(is_occupied, (passes > 0) & ~is_occupied, origin, RESOLUTION)


class ScanMatcher:
    """For poses near `centre`."""

    def __init__(self, grid: OccupancyGrid, centre: Pose) -> None:
        self._grid = grid
        middle = np.array(grid.origin.motion_to(centre)[:2]) / grid.resolution
        low, high = ((middle + side * REACH / grid.resolution).clip(0, 2**30).astype(int) for side in (-1, 1))
        window = np.s_[low[1] : high[1], low[0] : high[0]]
        is_surface = grid.is_occupied[window]
        if is_surface.size:  # the inside of a thick wall would hold a return wherever it lay
            is_surface = is_surface & (cv2.erode(is_surface.astype(np.uint8), np.ones((3, 3), np.uint8)) == 0)
        self._points = placed(grid.origin, (np.argwhere(is_surface)[:, ::-1] + low + 0.5) * grid.resolution)
        self._tree = KDTree(self._points)

    def match(self, scan: Scan, pose: Pose, covariance: np.ndarray) -> ScanFit:
        """Point-to-line ICP, which the prior holds in any direction that the scan leaves open."""
        returns = scan.thinned(USED_BEAMS).returns()
        returns = returns[np.hypot(*returns.T) < REACH - 2]
        if len(self._points) < NEIGHBOURS or not len(returns):
            return ScanFit(pose, covariance, 0.0, 0)
        prior, fitted = np.linalg.inv(covariance), pose
        deviation = math.sqrt(covariance[0, 0] + covariance[1, 1] + LEVER**2 * covariance[2, 2])
        for scale in (scale for scale in ROBUST_SCALES if scale <= max(deviation, ROBUST_SCALES[-3])):
            information, gradient = self._constraints(returns, fitted, scale)
            to_prior = [pose.x - fitted.x, pose.y - fitted.y, wrap_angle(pose.yaw - fitted.yaw)]
            step = np.linalg.solve(information + prior, gradient + prior @ to_prior)
            fitted = Pose(*np.add(fitted, step).tolist())
        fitted = fitted._replace(yaw=wrap_angle(fitted.yaw))
        return ScanFit(fitted, np.linalg.inv(information + prior), *self._judge(scan, returns, fitted))

    def _constraints(self, returns: np.ndarray, pose: Pose, scale: float) -> tuple[np.ndarray, np.ndarray]:
        points = placed(pose, returns)
        distances, nearest = self._tree.query(points, NEIGHBOURS)
        is_near = (distances < distances[:, :1] + NEIGHBOURHOOD)[..., None]
        centres = (self._points[nearest] * is_near).sum(axis=1) / is_near.sum(axis=1)
        spread = ((self._points[nearest] - centres[:, None]) * is_near) @ [1, 1j]
        elongation = np.square(spread).sum(axis=1)
        across = np.angle(elongation) / 2 + math.pi / 2
        normals, levers = np.column_stack([np.cos(across), np.sin(across)]), points - pose[:2]
        jacobian = np.column_stack([normals, levers[:, 0] * normals[:, 1] - levers[:, 1] * normals[:, 0]])
        errors = ((centres - points) * normals).sum(axis=1)
        weights = np.abs(elongation) / (np.square(np.abs(spread)).sum(axis=1) + 1e-9)
        weights *= (distances[:, 0] < 2 * scale + NEAR_WALL) / (1 + (errors / scale) ** 2) ** 2
        weighted = jacobian.T * weights / max(weights.sum(), INDEPENDENT_RETURNS)
        strengths, axes = np.linalg.eigh(weighted @ jacobian)
        held = axes[:, strengths > LEAST_CONSTRAINT]
        weighted = held @ held.T @ weighted * (INDEPENDENT_RETURNS / RETURN_DEVIATION**2)
        return weighted @ jacobian @ held @ held.T, weighted @ errors

    def _judge(self, scan: Scan, returns: np.ndarray, pose: Pose) -> tuple[float, int]:
        points, origin = placed(pose, returns), placed(pose, np.array(scan.origin))
        fits = self._tree.query(points)[0] < NEAR_WALL + 0.01 * np.hypot(*returns.T)
        rays = points[~fits] - origin
        lengths = np.hypot(*rays.T)[:, None]
        steps = np.arange(0, REACH, 0.7 * self._grid.resolution)
        samples = origin + (steps / (lengths + 1e-9))[..., None] * rays[:, None]
        is_through = (self._at(self._grid.is_occupied, samples) & (steps < lengths - BEYOND_WALL)).any(axis=1)
        blocked = (self._at(self._grid.is_free, points[~fits]) & ~is_through).sum()
        against = is_through.sum() + BLOCKED_WEIGHT * blocked
        return float(fits.sum() / max(fits.sum() + against, 1)), int(fits.sum() + is_through.sum() + blocked)

    def _at(self, cells: np.ndarray, points: np.ndarray) -> np.ndarray:
        """False outside the grid."""
        places = np.floor(placed(self._grid.origin.inverse(), points) / self._grid.resolution).astype(int)
        is_inside = ((places >= 0) & (places < cells.shape[::-1])).all(axis=-1)
        return is_inside & cells[places[..., 1] * is_inside, places[..., 0] * is_inside]
