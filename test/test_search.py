from dataclasses import replace

import numpy as np
import pytest

from placewise_core.geometry import Pose
from placewise_core.values import BeliefSummary
from pole_nbv_planner.planning.search import Limits, Search, Senses

LIMITS = Limits(max_distance=5.0, max_time=60.0, max_speed=0.5, max_acceleration=0.5, allow_blind_moves=True)
TICK = 0.04


def simulate(limits=LIMITS, slip=1.0, sure_from=np.inf, silent=None, silent_from=np.inf):
    """Runs a search that always steps 2 m. Returns it with rows of time, position and speed."""
    search, senses, x, rows = Search(lambda _: 2.0, limits, 0), Senses(), 0.0, []
    for now in np.arange(TICK, 100, TICK):
        inputs = {
            senses.hear_odometry: Pose(x, 0, 0),
            senses.hear_landmarks: np.zeros(4),
            senses.hear_belief: BeliefSummary(x >= sure_from, 0.5, 0.5),
        }
        for hear, value in inputs.items():
            if hear.__name__ != silent or now < silent_from:
                hear(value, now)
        speed = search.tick(senses, now)
        x += slip * speed * TICK
        rows.append((now, x, speed))
        if search.outcome:
            return search, np.array(rows)
    pytest.fail("the search never ended")


@pytest.mark.parametrize("slip", [1.0, 0.5])
def test_moves_are_closed_on_odometry_and_keep_to_the_limits(slip):
    search, rows = simulate(slip=slip)
    assert (search.moves, search.is_localized) == (3, False)
    assert rows[-1, 1] == pytest.approx(5, abs=0.03)
    assert rows[:, 2].max() == LIMITS.max_speed
    assert np.diff(rows[:, 2]).max() <= LIMITS.max_acceleration * TICK + 1e-9


def test_a_fix_ends_the_move_early():
    search, rows = simulate(sure_from=0.7)
    assert search.is_localized
    assert rows[-1, 1] == pytest.approx(0.7, abs=0.03)


def test_a_localized_robot_needs_no_permission_to_move():
    search, rows = simulate(replace(LIMITS, allow_blind_moves=False), sure_from=0)
    assert search.is_localized
    assert not rows[:, 2].any()


@pytest.mark.parametrize("silent", ["hear_odometry", "hear_landmarks", "hear_belief"])
def test_a_silent_input_stops_the_robot_within_300_ms(silent):
    search, rows = simulate(silent=silent, silent_from=1.5)
    assert rows[rows[:, 0] < 1.5][-1, 2] > 0
    assert not rows[rows[:, 0] > 1.5 - TICK + 0.3, 2].any()
    assert search.outcome.startswith("no ")


def test_a_robot_that_does_not_advance_is_not_pushed_on():
    search, rows = simulate(slip=0)
    assert "odometry shows no progress" in search.outcome
    assert rows[:, 2].sum() * TICK < 1


def test_the_time_limit_ends_a_search():
    search, rows = simulate(replace(LIMITS, max_time=3.0))
    assert search.outcome == "not localized within 3 s"
    assert rows[-1, 2] == 0
