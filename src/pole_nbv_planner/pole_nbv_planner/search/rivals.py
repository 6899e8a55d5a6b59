"""The other planners, and the choice among all."""

import math
from collections.abc import Callable

import numpy as np

from placewise_core.geometry import Pose, wrap_angle
from placewise_core.values import BeliefSummary
from pole_nbv_planner.planning.episodes import StepPlanner
from pole_nbv_planner.search.compass import HEADINGS, VIEW, Compass
from pole_nbv_planner.search.driver import Move
from pole_nbv_planner.search.planner import FULL_TURN, SHORTEST_DRIVE, Planner, Situation, turn
from pole_nbv_planner.search.scout import Scout


class ForwardSteps(Planner):
    """The paper's: the DQN picks a step from the landmark vector."""

    def __init__(self, policy: StepPlanner) -> None:
        self._policy = policy

    def choose(self, situation: Situation) -> Move | None:
        return Move(self._policy(situation.vector)) if situation.room(0) >= SHORTEST_DRIVE else None


class Spin(Planner):
    """Twice round; a third time shows nothing new."""

    def __init__(self) -> None:
        self._moves = iter([FULL_TURN] * 2)

    def choose(self, situation: Situation) -> Move | None:
        return next(self._moves, None)


class RandomMoves(Planner):
    def __init__(self, random: np.random.Generator) -> None:
        self._random, self._has_turned = random, False

    def choose(self, situation: Situation) -> Move | None:
        self._has_turned = not self._has_turned or situation.room(0) < SHORTEST_DRIVE
        return (
            turn(self._random.uniform(-math.pi, math.pi))
            if self._has_turned
            else Move(self._random.uniform(0.5, 2))
        )


class GreedyInformation(Planner):
    """The move whose next view is expected to remove the most uncertainty for its time.

    A view tells something only if it is new and looks along the route. It then settles the route's direction
    and narrows down the place; otherwise it only rules one direction out.
    """

    STEP = 1.0
    UNSEEN_MATCH, SHARPNESS = 0.55, 12.0
    OVERHEAD, SECONDS_A_RADIAN, SECONDS_A_METRE = 1.0, 1.0, 3.5

    def __init__(self) -> None:
        self._compass = Compass()

    def observe(self, belief: BeliefSummary, seen_from: Pose) -> bool:
        self._compass.observe(belief, seen_from)
        return False

    def choose(self, situation: Situation) -> Move | None:
        compass, turns = self._compass, self._compass.turns(situation.odometry)
        expected = np.maximum(compass.votes, (1 - compass.seen) * self.UNSEEN_MATCH)
        direction = np.exp(self.SHARPNESS * expected)
        along = (
            (np.abs(wrap_angle(HEADINGS[:, None] - HEADINGS)) <= VIEW + 1e-6) @ direction / direction.sum()
        )
        chance = along.clip(1e-6, 1 - 1e-6)
        gain = (
            chance * (1 + situation.belief.entropy)
            - chance * np.log(chance)
            - (1 - chance) * np.log1p(-chance)
        )
        options = []
        for angle, information, seen in zip(turns.tolist(), gain, compass.seen, strict=True):
            seconds = self.OVERHEAD + self.SECONDS_A_RADIAN * abs(angle)
            options.append((information * (1 - seen) / seconds, turn(angle)))
            is_ahead = abs(angle) <= VIEW / 2
            if situation.room(0 if is_ahead else angle) >= self.STEP / 2 or abs(angle) > math.pi / 2:
                seconds += self.SECONDS_A_METRE * self.STEP + (0 if is_ahead else self.OVERHEAD)
                options.append((information / seconds, Move(self.STEP) if is_ahead else turn(angle)))
        best, move = max(options, key=lambda option: option[0])
        return move if best > 0 else None


PLANNERS: dict[str, Callable[[StepPlanner, np.random.Generator], Planner]] = {
    "default": lambda *_: Scout(),
    "dqn": lambda policy, _: ForwardSteps(policy),
    "spin": lambda *_: Spin(),
    "random": lambda _, random: RandomMoves(random),
    "greedy": lambda *_: GreedyInformation(),
}
