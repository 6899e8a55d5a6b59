"""One search for the robot's pose: look, choose a step, move, until the localizer is sure."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from placewise_core.geometry import Pose
from placewise_core.values import BeliefSummary
from pole_nbv_planner.planning.motion import ARRIVED, ForwardMove

FRESH_SECONDS = 0.25  # the robot moves only on inputs this recent
LOST_SECONDS = 2.0
SETTLE_SECONDS = 0.3  # until the frames that arrive were taken at rest


@dataclass(frozen=True)
class Limits:
    max_distance: float
    max_time: float
    max_speed: float
    max_acceleration: float
    allow_blind_moves: bool


class Senses:
    """The newest inputs. Arrivals are timed on a steady clock, which runs when the ROS clock stops."""

    def __init__(self) -> None:
        self.odometry = Pose(0, 0, 0)
        self.vector = np.zeros(0)
        self.belief = BeliefSummary(False, 0, 1)
        self.arrivals = dict.fromkeys(("odometry", "camera images", "localizer status"), -np.inf)

    def hear_odometry(self, pose: Pose, now: float) -> None:
        self.odometry, self.arrivals["odometry"] = pose, now

    def hear_landmarks(self, vector: np.ndarray, now: float) -> None:
        self.vector, self.arrivals["camera images"] = vector, now

    def hear_belief(self, belief: BeliefSummary, now: float) -> None:
        self.belief, self.arrivals["localizer status"] = belief, now

    def missing(self, since: float) -> list[str]:
        return [name for name, arrival in self.arrivals.items() if arrival < since]


class Search:
    def __init__(self, policy: Callable[[np.ndarray], float], limits: Limits, now: float) -> None:
        self.moves, self.looks, self.distance = 0, 0, 0.0
        self.is_localized = False
        self.outcome = ""  # empty while the search goes on
        self._policy, self._limits = policy, limits
        self._move: ForwardMove | None = None
        self._started = self._ticked = self._look_after = now

    def tick(self, senses: Senses, now: float) -> float:
        """The forward speed to command."""
        elapsed, self._ticked = now - self._ticked, now
        if lost := senses.missing(now - LOST_SECONDS):
            self.outcome = f"no {' or '.join(lost)} for {LOST_SECONDS:.0f} s"
        elif now - self._started > self._limits.max_time:
            self.outcome = f"not localized within {self._limits.max_time:g} s"
        elif self._move and self._move.is_stalled:
            self.outcome = "the odometry shows no progress"
        elif self._move:
            return self._drive(self._move, senses, now, elapsed)
        elif not senses.missing(self._look_after):
            self._decide(senses)
        return 0.0

    def _decide(self, senses: Senses) -> None:
        self.looks += 1
        left = self._limits.max_distance - self.distance
        if senses.belief.localized:
            self.is_localized, self.outcome = True, "localized"
        elif not self._limits.allow_blind_moves:
            self.outcome = "not localized, and may not move: allow_blind_moves is off"
        elif left < ARRIVED:
            self.outcome = f"not localized within {self._limits.max_distance:g} m"
        else:
            length = min(self._policy(senses.vector), left)
            self._move = ForwardMove(
                length, senses.odometry, self._limits.max_speed, self._limits.max_acceleration
            )

    def _drive(self, move: ForwardMove, senses: Senses, now: float, elapsed: float) -> float:
        before = move.travelled
        move.advance(senses.odometry, min(elapsed, FRESH_SECONDS))
        self.distance += move.travelled - before
        if move.is_done or senses.belief.localized:
            self._move, self.moves, self._look_after = None, self.moves + 1, now + SETTLE_SECONDS
            return 0.0
        if senses.missing(now - FRESH_SECONDS):
            move.speed = 0.0
        return move.speed
