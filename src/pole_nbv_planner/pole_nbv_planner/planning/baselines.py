"""The planners that the paper compares with (section IV), random steps, and the best constant step."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pole_nbv_planner.planning.environment import all_starts, penalized_cost
from pole_nbv_planner.planning.episodes import STEPS, Episode, Route, StepPlanner, shows_pole

NOISE = 1.0  # metres either way
TRIED_STARTS = 500
BEST_CONSTANT = "Best constant"


@dataclass(frozen=True)
class Constants:
    """Steps learned in the training domain."""

    short: float  # likeliest to end at a view with a pole, from a view with one
    long: float  # from a view without
    all: float  # from any view
    cheapest: float  # not in the paper: the step with the best reward, which is what the DQN is trained for

    @classmethod
    def learn(cls, routes: Sequence[Route]) -> "Constants":
        here = np.concatenate([shows_pole(route.vectors) for route in routes])
        there = np.concatenate([_lands_on_pole(route) for route in routes])
        short, long, either = (
            STEPS[there[views].sum(axis=0).argmax()] for views in (here, ~here, slice(None))
        )
        starts = all_starts(routes)
        starts = starts[:: len(starts) // TRIED_STARTS + 1]

        def total_cost(step: float) -> float:
            return sum(penalized_cost(route, route.play(frame, lambda _: step)) for route, frame in starts)

        return cls(short, long, either, min(STEPS, key=total_cost))

    def planners(self, random: np.random.Generator) -> dict[str, StepPlanner]:
        def noisy(step: float) -> float:
            return step + random.uniform(-NOISE, NOISE)

        return {
            "Heuristics": lambda vector: noisy(self.short if shows_pole(vector) else self.long),
            "Constant (w/ view)": lambda _: noisy(self.short),
            "Constant (w/o view)": lambda _: noisy(self.long),
            "Constant (all)": lambda _: noisy(self.all),
            "Random": lambda _: float(random.choice(STEPS)),
            BEST_CONSTANT: lambda _: self.cheapest,
        }


def _lands_on_pole(route: Route) -> np.ndarray:
    """Frames x steps."""
    landings = [[route.landing(frame, step) for step in STEPS] for frame in range(len(route.travel))]
    return shows_pole(route.vectors)[landings]


def oracle(route: Route, start: int) -> Episode:
    """The cheapest correct episode in hindsight, or failing that the best ranked.

    Episodes that reach a frame in as many moves cost the same, so only the one that favours the truth most
    goes on.
    """
    going = [route.begin(start)]
    best, best_key = going[0], (True, np.inf, np.inf)
    while going:
        reached: dict[int, tuple[float, Episode]] = {}
        for episode in (route.step(episode, step) for episode in going for step in STEPS):
            if episode.is_over:
                rank = route.rank(episode)
                if (key := (not (episode.is_decided and rank == 1), rank, episode.cost)) < best_key:
                    best, best_key = episode, key
            elif (support := route.localizer.support(episode.belief, episode.frame)) >= reached.get(
                episode.frame, (0,)
            )[0]:
                reached[episode.frame] = support, episode
        going = [episode for _, episode in reached.values() if best_key[0] or episode.cost < best.cost]
    return best
