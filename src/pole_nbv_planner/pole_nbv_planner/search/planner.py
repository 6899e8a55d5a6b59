"""What a planner knows and decides. None of it depends on how a place looks."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from placewise_core.geometry import Pose
from placewise_core.values import BeliefSummary
from pole_nbv_planner.search.driver import Move

SHORTEST_DRIVE = 0.2


@dataclass(frozen=True)
class Situation:
    odometry: Pose
    belief: BeliefSummary
    vector: np.ndarray
    room: Callable[[float], float]  # how far the robot may drive after a turn by that angle


class Planner:
    """One serves one search."""

    def observe(self, belief: BeliefSummary, seen_from: Pose) -> bool:
        """Called for every frame. True ends the move that is under way."""
        return False

    def steer(self, situation: Situation) -> float | None:
        """Called for every frame of a drive: the angle to bear left by, or None to hold the course."""
        return None

    def choose(self, situation: Situation) -> Move | None:
        """Called at rest. None gives up."""
        raise NotImplementedError


def turn(angle: float) -> Move:
    return Move(angle, is_turn=True)


FULL_TURN = turn(math.tau)
