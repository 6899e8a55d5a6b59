"""Episodes as in the paper: the robot steps forward along a recording, and looks only where it stops."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from placewise_core.values import CONFIDENT_SCORE

STEPS = (0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0)  # metres
MAX_DISTANCE = 20.0
MOVE_COST = 1.0  # a stop costs as much as this many metres
# From the landmark vector to the length of the next step.
StepPlanner = Callable[[np.ndarray], float]


class RouteLocalizer(Protocol):
    """Its beliefs are values, so that an episode can branch."""

    def look(self, belief: Any, start: int, frame: int) -> tuple[Any, bool]:
        """The belief after going from `start` to `frame`, and whether it is decided. At first it is None."""

    def rank(self, belief: Any, frame: int) -> float:
        """Of the true location; 1 if the best one is right."""

    def support(self, belief: Any, frame: int) -> float:
        """The score of the true location."""

    def is_mapped(self, frame: int) -> bool: ...


@dataclass(frozen=True)
class Episode:
    frame: int
    belief: Any
    is_decided: bool
    moves: int = 0
    distance: float = 0.0
    is_at_end: bool = False

    @property
    def is_over(self) -> bool:
        return self.is_decided or self.is_at_end or self.distance >= MAX_DISTANCE

    @property
    def cost(self) -> float:
        return MOVE_COST * self.moves + self.distance


@dataclass(frozen=True)
class Route:
    travel: np.ndarray  # each frame's distance from the first
    vectors: np.ndarray  # each frame's landmark vector
    localizer: RouteLocalizer

    @cached_property
    def starts(self) -> list[int]:
        """On the map, with room ahead, and not decided by their first view."""
        with_room = np.flatnonzero(self.travel <= self.travel[-1] - MAX_DISTANCE).tolist()
        return [
            frame for frame in with_room if self.localizer.is_mapped(frame) and not self.begin(frame).is_over
        ]

    def begin(self, frame: int) -> Episode:
        return Episode(frame, *self.localizer.look(None, frame, frame))

    def landing(self, frame: int, metres: float) -> int:
        """The nearest frame to a step's end, and at least the next."""
        goal = self.travel[frame] + metres
        after = int(self.travel.searchsorted(goal).clip(1, len(self.travel) - 1))
        nearest = after - (goal - self.travel[after - 1] < self.travel[after] - goal)
        return min(max(int(nearest), frame + 1), len(self.travel) - 1)

    def step(self, episode: Episode, metres: float) -> Episode:
        frame = self.landing(episode.frame, metres)
        belief, is_decided = self.localizer.look(episode.belief, episode.frame, frame)
        distance = episode.distance + float(self.travel[frame] - self.travel[episode.frame])
        return Episode(frame, belief, is_decided, episode.moves + 1, distance, frame == len(self.travel) - 1)

    def play(self, start: int, planner: StepPlanner) -> Episode:
        episode = self.begin(start)
        while not episode.is_over:
            episode = self.step(episode, planner(self.vectors[episode.frame]))
        return episode

    def rank(self, episode: Episode) -> float:
        return self.localizer.rank(episode.belief, episode.frame)


def shows_pole(vectors: np.ndarray) -> np.ndarray:
    return np.asarray(vectors.max(axis=-1) >= CONFIDENT_SCORE)
