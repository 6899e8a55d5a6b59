"""How the keyframes of a map lie to one another."""

import math

import numpy as np
from scipy.spatial import KDTree

from sbow_localizer.maps.keyframes import Keyframes

LEAST_SPACING = 0.5  # metres
METRES_A_RADIAN = 2.0  # a turn changes a view as much as this step does
FLOORS_APART = 1e6


class Places:
    """Distances are between views, in spacings: the usual step from one place to the next."""

    def __init__(self, keyframes: Keyframes, stations: np.ndarray | None = None) -> None:
        self._keyframes = keyframes
        self.is_metric = np.array([floor.is_metric for floor in keyframes.floors])[keyframes.floor_ids]
        steps = np.linalg.norm(np.diff(keyframes.poses[self.is_metric, :2], axis=0), axis=1)
        self.spacing = max(float(np.median(steps)) if len(steps) else 0, LEAST_SPACING)
        self._points = self._embed(keyframes.camera_poses, keyframes.floor_ids)
        if stations is not None:
            self._points[~self.is_metric, 0] = stations[~self.is_metric]
        self._tree = KDTree(self._points, balanced_tree=False, compact_nodes=False)

    def distances(self, keyframe: int, others: np.ndarray) -> np.ndarray:
        return np.linalg.norm(self._points[others] - self._points[keyframe], axis=1)

    def around(self, keyframe: int, count: int) -> np.ndarray:
        """The nearest first."""
        return self._nearest(self._points[keyframe], count)[1]

    def near_camera(self, pose: np.ndarray, floor: int, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The distances to the keyframes whose views are most like that from a 4x4 pose, and those."""
        return self._nearest(self._embed(pose[None], np.array([floor]))[0], count)

    def near_station(self, keyframe: int, station: float, count: int) -> np.ndarray:
        """Along the route of a keyframe."""
        return self._nearest(np.append(station, self._points[keyframe, 1:]), count)[1]

    def _nearest(self, point: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        distances, keyframes = self._tree.query(
            point, range(1, count + 1), distance_upper_bound=FLOORS_APART / 2
        )
        return distances[distances < math.inf], keyframes[distances < math.inf]

    def _embed(self, poses: np.ndarray, floors: np.ndarray) -> np.ndarray:
        """Heights are left out, since drives need not agree on where the floor lies."""
        return np.column_stack(
            [
                poses[:, :2, 3] / self.spacing,
                poses[:, :3, 2] * (METRES_A_RADIAN / LEAST_SPACING),
                FLOORS_APART * floors,
            ]
        )
