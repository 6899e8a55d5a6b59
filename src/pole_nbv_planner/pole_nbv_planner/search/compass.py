"""Which way the mapped route runs from here, as far as the views so far can tell."""

import math

import numpy as np

from placewise_core.geometry import Pose, wrap_angle
from placewise_core.values import BeliefSummary

HEADINGS = np.linspace(-math.pi, math.pi, 36, endpoint=False)  # in the odometry's frame
VIEW = math.radians(20)  # a match shows within this angle of the route
FADES_OVER = 2.0  # metres
SOLVED, SOLVED_BONUS = 0.55, 0.15  # a pose with less deviation than this has landmarks behind it


def promise(belief: BeliefSummary) -> float:
    return belief.match + SOLVED_BONUS * (belief.deviation < SOLVED)


class Compass:
    def __init__(self) -> None:
        self.seen = np.zeros(len(HEADINGS))  # 1 for a heading that has been looked along from here
        self.votes = np.zeros(len(HEADINGS))  # the best match that pointed along each heading
        self._pose: Pose | None = None

    def observe(self, belief: BeliefSummary, pose: Pose) -> None:
        kept = math.exp(-pose.distance_to(self._pose or pose) / FADES_OVER)
        self._pose = pose
        self.seen = np.maximum(kept * self.seen, np.abs(wrap_angle(HEADINGS - pose.yaw)) <= VIEW)
        along = np.exp(-0.5 * (wrap_angle(HEADINGS - pose.yaw - belief.route_bearing) / VIEW) ** 2)
        self.votes = np.maximum(kept * self.votes, promise(belief) * along)

    @property
    def is_complete(self) -> bool:
        """Whether the robot has looked all round from here."""
        return bool(self.seen.min() > 0.99)

    def turns(self, pose: Pose) -> np.ndarray:
        """To each heading."""
        return wrap_angle(HEADINGS - pose.yaw)
