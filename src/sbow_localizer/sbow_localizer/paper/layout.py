"""How the places of a map lie to one another, and where a motion leads from each."""

import numpy as np
from scipy.spatial import KDTree

from placewise_core.geometry import Pose, moved
from sbow_localizer.retrieval.ranking import likeliest

MIN_SPACING = 0.5  # metres
SPACINGS_PER_RADIAN = 2.5
# Without odometry: the chances of going from 2 places back to 5 ahead between two distinct views.
BLIND_STEPS = np.array([0.01, 0.04, 0.2, 0.4, 0.22, 0.08, 0.035, 0.015])
ODOMETRY_ERROR = 0.1  # of the distance
JUNCTION_SPREAD = 0.35
MOVED_PLACES = 48
LANDING_PLACES = 12


class Layout:
    """Distances are in spacings: the usual step from one place to the next."""

    def __init__(self, stations: np.ndarray, is_metric: bool) -> None:
        self._poses, self._is_metric = stations, is_metric
        steps = np.linalg.norm(np.diff(self._poses[:, :2], axis=0), axis=1)
        self.spacing = (
            max(float(np.median(steps)) if len(steps) else 0, MIN_SPACING) if self._is_metric else 1.0
        )
        self._points = self._embed(self._poses)
        self._tree = KDTree(self._points)

    def __len__(self) -> int:
        return len(self._poses)

    def around(self, place: int, radius: float) -> np.ndarray:
        return np.array(self._tree.query_ball_point(self._points[place], radius))

    def carry(self, probabilities: np.ndarray, motion: Pose | None) -> np.ndarray:
        """The probabilities after a motion. What leaves the mapped track is dropped."""
        if motion and self._is_metric:
            spread = 0.7 + ODOMETRY_ERROR * np.hypot(motion.x, motion.y) / self.spacing
            return self._move(probabilities, motion, spread)
        # Staying put lets the belief change to other drives through the same spot, as at a junction.
        shared = self._move(probabilities, Pose(0, 0, 0), JUNCTION_SPREAD)
        return np.convolve(shared, BLIND_STEPS)[2 : 2 + len(self)]

    def _move(self, probabilities: np.ndarray, motion: Pose, spread: float) -> np.ndarray:
        sources = likeliest(probabilities, MOVED_PLACES)  # the rest is too flat for a motion to change it
        targets = self._embed(moved(self._poses[sources], motion))
        distances, landings = self._tree.query(targets, range(1, min(LANDING_PLACES, len(self)) + 1))
        nearest = distances[:, :1]
        shares = np.exp((nearest**2 - distances**2) / (2 * spread**2))
        shares *= np.exp(-(nearest**2) / (2 * (1 + spread) ** 2)) / shares.sum(axis=1, keepdims=True)
        carried = probabilities.copy()
        carried[sources] = 0
        np.add.at(carried, landings, shares * probabilities[sources, None])
        return carried

    def _embed(self, poses: np.ndarray) -> np.ndarray:
        heading = SPACINGS_PER_RADIAN * np.stack([np.cos(poses[:, 2]), np.sin(poses[:, 2])], axis=1)
        return np.hstack([poses[:, :2] / self.spacing, heading])
