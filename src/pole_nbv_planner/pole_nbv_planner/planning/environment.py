"""Episodes of active localization along a recording, for training and comparing planners."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from placewise_core.errors import PlacewiseError
from placewise_core.values import BeliefSummary

MAX_DISTANCE = 15.0
MOVE_COST = 0.1
METRE_COST = 0.1
WRONG_FIX_COST = 5.0


class RouteLocalizer(Protocol):
    def reset(self) -> None: ...

    def look(self, frame: int) -> tuple[BeliefSummary, bool]:
        """The belief after a frame of the recording, and whether its best candidate is right."""


@dataclass
class Episode:
    frame: int
    moves: int = 0
    distance: float = 0.0
    is_right: bool = False
    is_localized: bool = False

    @property
    def is_over(self) -> bool:
        return self.is_localized or self.distance >= MAX_DISTANCE

    @property
    def cost(self) -> float:
        wrong = self.is_localized and not self.is_right
        return MOVE_COST * self.moves + METRE_COST * self.distance + WRONG_FIX_COST * wrong


class RouteEnvironment:
    """As in the paper, the robot moves along the recorded route and looks only where it stops."""

    def __init__(self, travel: np.ndarray, vectors: np.ndarray, localizer: RouteLocalizer) -> None:
        """`travel` and `vectors` hold each frame's distance from the start and its landmark vector."""
        self._travel, self._vectors, self._localizer = travel, vectors, localizer
        with_room = np.flatnonzero(travel <= travel[-1] - MAX_DISTANCE).tolist()
        self.starts = [frame for frame in with_room if not self.begin(frame).is_over]
        if not self.starts:
            raise PlacewiseError(
                f"nothing to plan: no frame with {MAX_DISTANCE:.0f} m of route ahead needs a second view"
            )

    def begin(self, frame: int) -> Episode:
        self._localizer.reset()
        return self._look(Episode(frame))

    def observe(self, episode: Episode) -> np.ndarray:
        return self._vectors[episode.frame]

    def step(self, episode: Episode, metres: float) -> Episode:
        start = self._travel[episode.frame]
        frame = max(int(np.abs(self._travel - start - metres).argmin()), episode.frame + 1)
        if frame == len(self._travel):
            return Episode(episode.frame, episode.moves + 1, MAX_DISTANCE)
        return self._look(Episode(frame, episode.moves + 1, episode.distance + self._travel[frame] - start))

    def play(self, start: int, planner: Callable[[np.ndarray], float]) -> Episode:
        episode = self.begin(start)
        while not episode.is_over:
            episode = self.step(episode, planner(self.observe(episode)))
        return episode

    def _look(self, episode: Episode) -> Episode:
        summary, episode.is_right = self._localizer.look(episode.frame)
        episode.is_localized = summary.localized
        return episode
