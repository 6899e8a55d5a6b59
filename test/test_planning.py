from itertools import product

import numpy as np
import pytest
import torch
from gymnasium.utils.env_checker import check_env
from helpers import changed

from placewise.routes import tabulate
from pole_nbv_planner.planning.baselines import Constants, oracle
from pole_nbv_planner.planning.comparison import LEARNED, ORACLE, compare, trained_policies
from pole_nbv_planner.planning.dqn import PlannerTraining, boltzmann
from pole_nbv_planner.planning.environment import RouteEnvironment
from pole_nbv_planner.planning.episodes import STEPS, Route
from pole_nbv_planner.planning.lookup_table import LookupTable
from pole_nbv_planner.planning.replay import ReplayBuffer

POLE_AHEAD, POLE_BESIDE = np.eye(4, dtype=np.float32)[[1, 3]]


class LandmarkStreet:
    """Three frames in 24 are recognizable. A pole shows ahead 2 m before them, and beside 0.5 m before."""

    def look(self, belief, start, frame):
        return None, frame % 24 < 3

    def rank(self, belief, frame):
        return 1.0

    def support(self, belief, frame):
        return 0.0

    def is_mapped(self, frame):
        return True


@pytest.fixture
def street():
    vectors = np.zeros((280, 4), np.float32)
    vectors[np.isin(np.arange(280) % 24, (20, 21, 22))] = POLE_AHEAD
    vectors[23::24] = POLE_BESIDE
    return Route(0.5 * np.arange(280), vectors, LandmarkStreet())


def test_the_environment_follows_the_gymnasium_api(street):
    environment = RouteEnvironment([street])
    check_env(environment, skip_render_check=True)
    _, info = environment.reset(seed=0)
    _, reward, _, _, after = environment.step(STEPS.index(2.0))
    assert (after["frame"] - info["frame"], reward) == (4, -3)


@pytest.mark.parametrize("extended", [False, True])
def test_the_dqn_learns_to_use_poles_and_oracle_bounds_it(street, extended):
    settings = PlannerTraining(steps=6000, target_interval=200, dueling=extended, prioritized=extended)
    (policy,) = trained_policies([street], settings, seeds=1)
    assert policy(POLE_AHEAD) == 2
    assert policy(POLE_BESIDE) <= 1
    comparison = compare([street], Constants.learn([street]), {LEARNED: [policy]}, episodes=300)
    assert comparison.verdict("Heuristics") == "learning wins"
    assert (comparison.of(ORACLE, "cost") <= comparison.of(LEARNED, "cost")).all()
    assert comparison.excess(ORACLE, "cost")[0] < 0


def test_the_constants_lead_to_views_with_poles():
    vectors = np.zeros((280, 4), np.float32)
    vectors[np.arange(280) % 16 < 8] = POLE_AHEAD
    constants = Constants.learn([Route(0.5 * np.arange(280), vectors, LandmarkStreet())])
    assert (constants.short, constants.long) == (0.5, 4)
    steps = [constants.planners(np.random.default_rng(n))["Heuristics"](np.zeros(4)) for n in range(200)]
    assert (min(steps), max(steps)) == pytest.approx((3, 5), abs=0.1)


def test_exploration_is_proportional_to_exp_q():
    random = np.random.default_rng(0)
    chosen = [boltzmann(np.log([1, 2, 5]), random) for _ in range(4000)]
    assert np.bincount(chosen) / 4000 == pytest.approx([1 / 8, 2 / 8, 5 / 8], abs=0.02)


def test_prioritized_replay_favours_surprises_and_its_weights_undo_that():
    memory = ReplayBuffer(2, 1, True, np.random.default_rng(0))
    for reward in (0, 1):
        memory.add(np.zeros(1), 0, reward, np.zeros(1), False)
    memory.reprioritize(np.arange(2), torch.tensor([0.1, 10]))
    _, weights, (_, _, rewards, _, _) = memory.sample(8000, correction=1)
    assert rewards.mean() > 0.9
    assert float((weights * rewards).mean()) == pytest.approx(0.5, abs=0.04)


def test_the_lookup_table_keeps_the_best_thousand_at_eight_bits():
    similarity, table = np.random.default_rng(0).random(5000), LookupTable(5000)
    table.add(similarity)
    table.add(np.zeros(5000))
    kept = np.flatnonzero(table[0])
    assert set(kept) == set(np.argsort(similarity)[-1000:])
    assert np.abs(table[0][kept] - similarity[kept] / similarity.max()).max() <= 0.5 / 255
    assert not table[1].any()


def test_episodes_on_a_real_table_find_the_truth_and_oracle_is_the_cheapest(day_map, dusk, dusk_views):
    views = [changed([view], true_pose=pose)[0] for view, pose in zip(dusk_views, dusk.poses, strict=True)]
    route = tabulate(day_map, views)
    episodes = [route.play(start, lambda _: 1.0) for start in route.starts]
    assert np.mean([episode.is_decided and route.rank(episode) == 1 for episode in episodes]) > 0.8
    for start in route.starts[::25]:
        best = oracle(route, start)
        for first, then in product(STEPS, STEPS):
            steps = iter([first] + [then] * 50)
            other = route.play(start, lambda _, steps=steps: next(steps))
            assert best.cost <= other.cost + 1e-9 or not (other.is_decided and route.rank(other) == 1)
