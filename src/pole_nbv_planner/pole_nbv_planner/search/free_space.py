"""Where a scan shows that a round robot can go."""

import math

import numpy as np

from placewise_core.geometry import ORIGIN, Pose
from placewise_core.scans import Scan

MARGIN = 0.1  # metres between the footprint and anything seen
HORIZON = 4.0
BRIDGED_GAP = math.radians(4)  # every laser drops a few beams
AHEAD, ACROSS = np.arange(0, HORIZON, 0.05)[:, None], np.linspace(-1, 1, 13)


class FreeSpace:
    """A position is the robot's pose as seen from where it was at the scan's stamp."""

    def __init__(self, scan: Scan, radius: float, inf_is_valid: bool) -> None:
        """Some drivers write +inf for a failed reading, so it means free floor only with `inf_is_valid`."""
        self._radius, self._mount = radius, complex(*scan.origin)
        directions = scan.angles % math.tau
        is_return = np.isfinite(scan.ranges) & (scan.ranges > 0)
        reach = np.select(
            [np.isposinf(scan.ranges) & inf_is_valid, np.isneginf(scan.ranges), is_return],
            [min(scan.range_max, 2 * HORIZON), scan.range_min, scan.ranges],
            np.nan,
        )
        is_hit = np.isneginf(scan.ranges) | is_return
        self._hits = self._mount + (reach * np.exp(1j * directions))[is_hit]
        # The beams that say something, in order round the circle and with one repeated at each end.
        order = np.flatnonzero(np.isfinite(reach))
        order = order[np.argsort(directions[order])]
        self._directions = np.concatenate(
            [directions[order[-1:]] - math.tau, directions[order], directions[order[:1]] + math.tau]
        )
        self._reach = np.where(np.isneginf(scan.ranges), 0, reach)[
            np.concatenate([order[-1:], order, order[:1]])
        ]

    def can_turn(self, position: Pose = ORIGIN) -> bool:
        """A robot that is not round sweeps its whole circle."""
        return not (np.abs(self._hits - complex(*position[:2])) < self._radius).any()

    def room(self, heading: float = 0.0, position: Pose = ORIGIN) -> float:
        """How far the robot could drive after turning by `heading`, over floor that the laser has seen."""
        centre, turn = complex(*position[:2]), np.exp(1j * (position.yaw + heading))
        hits, outer = (self._hits - centre) / turn, self._radius + MARGIN
        hits = hits[(hits.real > 0) & (np.abs(hits.imag) < outer)]
        to_obstacle = (hits.real - np.sqrt(outer**2 - hits.imag**2)).min(initial=HORIZON)
        front = AHEAD + self._radius * (np.sqrt(1 - ACROSS**2) + 1j * ACROSS)
        # A laser at the front cannot see the robot's own flanks, which only follow where the front has been.
        is_flank = front.real <= ((self._mount - centre) / turn).real + MARGIN / 2
        is_fine = is_flank | self._is_seen(centre + front * turn)
        to_unseen = AHEAD[1:][~is_fine[1:].all(axis=1)].min(initial=HORIZON) - MARGIN
        return max(float(min(to_obstacle, to_unseen)), 0.0)

    def _is_seen(self, points: np.ndarray) -> np.ndarray:
        if not len(self._reach):
            return np.zeros(points.shape, bool)
        rays = points - self._mount
        after = self._directions.searchsorted(np.angle(rays) % math.tau).clip(1, len(self._reach) - 1)
        is_covered = self._directions[after] - self._directions[after - 1] <= BRIDGED_GAP
        return is_covered & (np.abs(rays) <= np.minimum(self._reach[after], self._reach[after - 1]))
