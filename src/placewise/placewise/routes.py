"""Joins the pole detector and the localizer into routes that the planner can train on."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from placewise_core.geometry import Pose, motion_between, travelled, wrap_angle
from pole_nbv_planner.detection.detector import landmark_vector
from pole_nbv_planner.planning.episodes import Route, shows_pole
from pole_nbv_planner.planning.lookup_table import KEPT, LookupTable
from sbow_localizer.maps.building import Sighting
from sbow_localizer.maps.map_file import AnyMap
from sbow_localizer.paper.accumulation import accumulate
from sbow_localizer.paper.layout import Layout
from sbow_localizer.retrieval.single_view import similarities
from sbow_localizer.tracking.fix import SAME_LOCATION

FRAME_METRES = 0.5  # what a frame of a route map counts as
RIGHT_WITHIN, RIGHT_TURN = 1.5, 0.5  # metres and radians


@dataclass(frozen=True)
class TableLocalizer:
    """The paper's rule for accumulating views, on retrievals from a lookup table."""

    table: LookupTable
    layout: Layout
    travel: np.ndarray
    odometry: list[Pose | None]
    right: list[np.ndarray]  # the keyframes at each frame's true pose

    def look(self, belief: np.ndarray | None, start: int, frame: int) -> tuple[np.ndarray, bool]:
        commanded = Pose(self.travel[frame] - self.travel[start], 0, 0)
        motion = motion_between(self.odometry[start], self.odometry[frame]) or commanded
        tally = accumulate(self.layout, belief, motion, self.table[frame])
        return tally.scores, tally.is_decided

    def rank(self, belief: np.ndarray, frame: int) -> float:
        """A run of neighbouring keyframes is one location. Ties share their ranks."""
        rivals = belief.copy()
        rivals[self.right[frame]] = -1
        locations = np.maximum.reduceat(rivals, np.arange(0, len(rivals), int(2 * SAME_LOCATION)))
        truth = belief[self.right[frame]].max(initial=0)
        return float(1 + (locations > truth).sum() + (locations == truth).sum() / 2)

    def support(self, belief: np.ndarray, frame: int) -> float:
        return float(belief[self.right[frame]].sum())

    def is_mapped(self, frame: int) -> bool:
        return len(self.right[frame]) > 0


def tabulate(any_map: AnyMap, sightings: Iterable[Sighting], first_frame: int = 0) -> Route:
    """On a route map, frame n of the recording has to show the place of the map's frame n + `first_frame`."""
    keyframes = any_map.keyframes
    table, vectors, truths, odometry = LookupTable(len(keyframes)), [], [], []
    for number, sighting in enumerate(sightings, first_frame):
        frame, features, _ = sighting
        if truth := frame.true_pose if keyframes.is_metric else Pose(number * FRAME_METRES, 0, 0):
            vectors.append(landmark_vector(features))
            # As in the paper, only views with a pole are matched.
            table.add(similarities(any_map, sighting, KEPT) if shows_pole(vectors[-1]) else np.zeros(1))
            truths.append(truth)
            odometry.append(frame.odometry if keyframes.is_metric else None)
    poses = keyframes.poses if keyframes.is_metric else keyframes.poses * FRAME_METRES
    layout = Layout(poses, is_metric=True)
    nearby = KDTree(poses[:, :2]).query_ball_point(np.array(truths)[:, :2], max(RIGHT_WITHIN, layout.spacing))
    right = [
        np.array(near, int)[np.abs(wrap_angle(poses[near, 2] - truth.yaw)) < RIGHT_TURN]
        for near, truth in zip(nearby, truths, strict=True)
    ]
    travel = travelled(truths)
    return Route(travel, np.array(vectors), TableLocalizer(table, layout, travel, odometry, right))
