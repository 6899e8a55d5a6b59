"""Scans of made-up walls beside a route."""

from dataclasses import replace

import numpy as np

from placewise_core.geometry import Pose
from placewise_core.occupancy import OccupancyGrid
from placewise_core.scans import Scan

ANGLES = np.linspace(-2, 2, 240)
LASER = Pose(0.1, 0, 0)


def walls_beside(poses, seed=0):
    """Rows of two ends, as complex numbers: a short wall on each side of every third pose."""
    random, walls = np.random.default_rng(seed), []
    for pose in poses[::3]:
        for side in (-1, 1):
            middle = pose.after(Pose(0, side * random.uniform(1.8, 4), random.uniform(-1, 1)))
            walls.append([complex(*middle.after(Pose(along, 0, 0))[:2]) for along in (-0.8, 0.8)])
    return np.array(walls)


def scan_at(pose, walls):
    laser = pose.after(LASER)
    starts, ends = (
        (walls[:, end] - complex(*laser[:2])) * np.exp(-1j * (laser.yaw + ANGLES))[:, None] for end in (0, 1)
    )
    share = starts.imag / (starts.imag - ends.imag + 1e-12)
    ranges = starts.real + share * (ends - starts).real
    ranges = np.where((share >= 0) & (share <= 1) & (ranges > 0) & (ranges < 10), ranges, np.inf)
    return Scan(ANGLES, ranges.min(axis=1), 0.05, 10.0, LASER[:2])


def with_scans(views, poses, walls):
    return [
        (replace(frame, scan=scan_at(pose, walls)), *rest)
        for (frame, *rest), pose in zip(views, poses, strict=True)
    ]


def grid_of(walls, resolution=0.05):
    points = (walls[:, :1] + np.linspace(0, 1, 100) * np.diff(walls)).ravel()
    origin = complex(points.real.min() - 1, points.imag.min() - 1)
    columns, rows = (
        part.astype(int)
        for part in (((points - origin) / resolution).real, ((points - origin) / resolution).imag)
    )
    is_occupied = np.zeros((rows.max() + 20, columns.max() + 20), bool)
    is_occupied[rows, columns] = True
    return OccupancyGrid(is_occupied, ~is_occupied, Pose(origin.real, origin.imag, 0), resolution)
