"""Plays every planner from the same starts, and tells how sure their differences are."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from placewise_core.statistics import interval
from pole_nbv_planner.planning.baselines import Constants, oracle
from pole_nbv_planner.planning.dqn import PlannerTraining, train_dqn
from pole_nbv_planner.planning.environment import RouteEnvironment, all_starts
from pole_nbv_planner.planning.episodes import Episode, Route, StepPlanner
from pole_nbv_planner.planning.policy import Policy

LEARNED, ORACLE, IN_DOMAIN = "Learned", "Oracle", "Learned on the test"
MEASURES = ("cost", "moves", "metres", "rank", "right", "wrong")
STRETCH_STARTS, MOST_STRETCHES = 10, 50


@dataclass(frozen=True)
class Comparison:
    results: dict[str, np.ndarray]  # for each planner: seeds x episodes x MEASURES
    stretches: np.ndarray  # seeds x episodes: which part of the route each episode starts in

    def of(self, planner: str, measure: str) -> np.ndarray:
        return self.results[planner][..., MEASURES.index(measure)]

    def estimate(self, values: np.ndarray) -> tuple[float, float]:
        """The mean, and half its 95% interval. Neighbouring starts are alike, so whole stretches count as
        samples; the spread between seeds is added."""
        by_stretch = np.array(
            [values[self.stretches == stretch].mean() for stretch in np.unique(self.stretches)]
        )
        return float(values.mean()), float(
            np.hypot(interval(by_stretch), np.nan_to_num(interval(values.mean(axis=1))))
        )

    def excess(self, planner: str, measure: str) -> tuple[float, float]:
        """Over the learned planner, from the same starts."""
        return self.estimate(self.of(planner, measure) - self.of(LEARNED, measure))

    def verdict(self, rival: str) -> str:
        (cost, cost_doubt), (rank, rank_doubt) = self.excess(rival, "cost"), self.excess(rival, "rank")
        if cost > cost_doubt:
            return "learning wins" if rank >= -rank_doubt else "learning is cheaper but ranks worse"
        return "learning costs more" if cost < -cost_doubt else "learning gains nothing sure"


def trained_policies(routes: Sequence[Route], settings: PlannerTraining, seeds: int) -> list[StepPlanner]:
    environment = RouteEnvironment(routes)
    return [Policy(train_dqn(environment, replace(settings, seed=seed)).table()) for seed in range(seeds)]


def compare(
    routes: Sequence[Route], constants: Constants, learned: Mapping[str, Sequence[StepPlanner]], episodes: int
) -> Comparison:
    """`learned` has a policy for each seed, and the entry LEARNED."""
    starts, results, stretches = all_starts(routes), defaultdict(list), []

    @cache
    def hindsight(index: int) -> list[float]:
        return _measure(starts[index][0], oracle(*starts[index]))

    for seed in range(len(learned[LEARNED])):
        random = np.random.default_rng(seed)
        chosen = random.integers(len(starts), size=episodes)
        planners = {name: policies[seed] for name, policies in learned.items()} | constants.planners(random)
        for name, planner in planners.items():
            picked = (starts[index] for index in chosen)
            results[name].append([_measure(route, route.play(frame, planner)) for route, frame in picked])
        results[ORACLE].append(list(map(hindsight, chosen.tolist())))
        stretches.append(chosen * np.clip(len(starts) // STRETCH_STARTS, 2, MOST_STRETCHES) // len(starts))
    return Comparison({name: np.array(rows) for name, rows in results.items()}, np.array(stretches))


def _measure(route: Route, episode: Episode) -> list[float]:
    rank, is_decided = route.rank(episode), episode.is_decided
    return [
        episode.cost,
        episode.moves,
        episode.distance,
        rank,
        is_decided and rank == 1,
        is_decided and rank > 1,
    ]
