"""Episodes along recordings as a Gymnasium environment."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np

from placewise_core.errors import PlacewiseError
from pole_nbv_planner.landmarks import RANGES
from pole_nbv_planner.planning.episodes import MAX_DISTANCE, STEPS, Episode, Route

WRONG_FIX_COST = 20.0


def all_starts(routes: Sequence[Route]) -> list[tuple[Route, int]]:
    if not (starts := [(route, frame) for route in routes for frame in route.starts]):
        raise PlacewiseError(
            f"nothing to plan: no mapped frame with {MAX_DISTANCE:.0f} m of route ahead needs a second view"
        )
    return starts


def penalized_cost(route: Route, episode: Episode) -> float:
    return episode.cost + WRONG_FIX_COST * (episode.is_decided and route.rank(episode) > 1)


class RouteEnvironment(gymnasium.Env[np.ndarray, int]):
    """It observes the landmark vector; an action is an index into STEPS; the reward is minus the cost."""

    def __init__(self, routes: Sequence[Route]) -> None:
        self.observation_space = gymnasium.spaces.Box(0, 1, (RANGES,), np.float32)
        self.action_space: Any = gymnasium.spaces.Discrete(len(STEPS))
        self._starts = all_starts(routes)

    def reset(self, *, seed: int | None = None, options: dict | None = None) -> tuple[np.ndarray, dict]:
        super().reset(seed=seed)
        self._route, frame = self._starts[self.np_random.integers(len(self._starts))]
        self._episode = self._route.begin(frame)
        return self._route.vectors[frame].copy(), {"frame": frame}

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict]:
        before = self._episode
        after = self._episode = self._route.step(before, STEPS[action])
        reward = before.cost - penalized_cost(self._route, after)
        is_cut_short = after.is_over and not after.is_decided
        return (
            self._route.vectors[after.frame].copy(),
            reward,
            after.is_decided,
            is_cut_short,
            {"frame": after.frame},
        )
