"""Searches by a kinematic robot whose laser sees a list of round obstacles."""

import math
from dataclasses import replace

import numpy as np
import pytest

from placewise_core.geometry import Pose, wrap_angle
from placewise_core.scans import Scan
from placewise_core.values import BeliefSummary
from pole_nbv_planner.search.limits import Limits
from pole_nbv_planner.search.rivals import PLANNERS
from pole_nbv_planner.search.search import Search
from pole_nbv_planner.search.senses import Senses

LIMITS = Limits(max_distance=5.0, max_speed=0.5, inf_is_valid=True)
BLIND = replace(LIMITS, allow_blind_moves=True)
TICK = 0.04
ANGLES = np.linspace(-2.1, 2.1, 181)
LOST = BeliefSummary(False, 0.0, 1.0, match=0.2, deviation=1.3)
FOUND = BeliefSummary(True, 1.0, 0.0, match=1.0, deviation=0.05, verified=True)


def scan_of(pose, obstacles):
    """Obstacles are rows of x, y and radius."""
    ranges = np.full(len(ANGLES), np.inf)
    for x, y, radius in obstacles:
        centre = complex(*pose.motion_to(Pose(x, y, 0))[:2]) / np.exp(1j * ANGLES)
        hit = (np.abs(centre.imag) < radius) & (centre.real > 0)
        ranges[hit] = np.minimum(ranges[hit], centre.real[hit] - np.sqrt(radius**2 - centre.imag[hit] ** 2))
    return Scan(ANGLES, ranges, 0.05, 10.0, (0.0, 0.0))


def simulate(
    planner="dqn", limits=BLIND, believe=lambda pose: LOST, obstacles=None, slip=1.0, silent=None, delays=None
):
    """The DQN always steps 2 m, and `silent` stops at 1.5 s. Gives rows of time, pose and velocity."""
    search = Search(PLANNERS[planner](lambda _: 2.0, np.random.default_rng(0)), limits, 0)
    senses, pose, rows, on_their_way = Senses(), Pose(0, 0, 0), [], []
    for tick, now in enumerate(np.arange(-99.5 * TICK if delays else TICK, 100, TICK)):
        inputs = {senses.hear_odometry: [pose], senses.hear_camera: []}
        if tick % 4 == 0:
            inputs |= {senses.hear_landmarks: [np.zeros(4)], senses.hear_belief: [believe(pose)]}
            inputs |= {} if obstacles is None else {senses.hear_scan: [scan_of(pose, obstacles)]}
        for hear, values in inputs.items():
            if hear.__name__ != silent or now < 1.5:
                on_their_way.append((now + (delays or {}).get(hear.__name__, 0) - 1e-6, hear, [*values, now]))
        for hear, values in [(hear, values) for due, hear, values in on_their_way if due <= now]:
            hear(*values, now)
        on_their_way = [message for message in on_their_way if message[0] > now]
        if now < 0:
            continue
        speed, turn_rate = search.tick(senses, now)
        pose = pose.after(Pose(slip * speed * TICK, 0, slip * turn_rate * TICK))
        rows.append((now, *pose, speed, turn_rate))
        if search.outcome:
            return search, np.array(rows)
    pytest.fail("the search never ended")


def route_along(heading, sure_after, lure=None):
    """Views along the heading match, and decide once the robot is that far. Those along `lure` only match."""

    def believe(pose):
        if (
            abs(wrap_angle(heading - pose.yaw)) < 0.4
            and pose.x * math.cos(heading) + pose.y * math.sin(heading) > sure_after
        ):
            return FOUND
        for direction in (heading, lure):
            if direction is not None and abs(bearing := wrap_angle(direction - pose.yaw)) < 0.4:
                return replace(LOST, match=0.9, route_bearing=bearing)
        return LOST

    return believe


@pytest.mark.parametrize("slip", [1.0, 0.5])
def test_moves_are_closed_on_odometry(slip):
    search, rows = simulate(slip=slip)
    assert (search.moves, search.is_localized) == (3, False)
    assert rows[-1, 1] == pytest.approx(5, abs=0.06)


@pytest.mark.parametrize("planner", PLANNERS)
def test_every_planner_keeps_to_the_limits_and_clear_of_obstacles(planner):
    random = np.random.default_rng(1)
    obstacles = [
        (x, y, r) for x, y, r in random.uniform([-4, -4, 0.05], [4, 4, 0.4], (40, 3)) if math.hypot(x, y) > 1
    ]
    search, rows = simulate(planner, replace(LIMITS, max_time=25), route_along(0.5, 99), obstacles)
    _, x, y, _, speed, turn_rate = rows.T
    assert not search.is_localized
    assert speed.any() == (planner != "spin")
    assert min(np.hypot(x - ox, y - oy).min() - radius for ox, oy, radius in obstacles) > LIMITS.robot_radius
    assert 0 <= speed.min() <= speed.max() <= LIMITS.max_speed
    assert np.abs(turn_rate).max() <= LIMITS.max_turn_rate
    assert np.diff(speed).max() <= LIMITS.max_acceleration * TICK + 1e-9
    assert np.diff(np.abs(turn_rate)).max() <= LIMITS.max_turn_acceleration * TICK + 1e-9
    assert not rows[-1, 4:].any()


@pytest.mark.parametrize("planner", PLANNERS)
def test_without_a_scan_a_robot_only_turns(planner):
    search, rows = simulate(planner, replace(LIMITS, max_time=25), route_along(2.0, 1.0))
    assert not rows[:, 4].any()
    assert rows[:, 5].any() == (planner != "dqn")
    assert not search.is_localized


def test_the_default_turns_to_the_route_and_follows_it_round_an_obstacle():
    search, rows = simulate("default", LIMITS, route_along(2.0, 2.5), [(-0.5, 1.1, 0.15)])
    assert search.is_localized
    assert search.distance < 4
    assert np.diff(rows[-12:, 4]).min() >= -LIMITS.max_acceleration * TICK - 1e-9


def test_the_default_abandons_a_look_alike_direction():
    search, rows = simulate(
        "default", replace(LIMITS, max_distance=15), route_along(math.pi, -1.5, lure=0.0), []
    )
    assert search.is_localized
    assert 2 < rows[:, 1].max() < 4


def test_a_rough_fix_is_refined_by_driving_on():
    search, _ = simulate(
        "default", LIMITS, lambda pose: FOUND if pose.x > 1 else replace(FOUND, deviation=0.9), []
    )
    assert (search.is_localized, search.distance) == (True, pytest.approx(1.3, abs=0.3))


def test_a_localized_robot_needs_no_permission_to_move():
    search, rows = simulate(limits=LIMITS, believe=lambda _: replace(FOUND, deviation=0.9))
    assert search.is_localized
    assert not rows[:, 4:].any()


def test_a_hemmed_in_robot_does_not_turn():
    search, rows = simulate("default", LIMITS, obstacles=[(0.1, 0.25, 0.05)])
    assert "within robot_radius" in search.outcome
    assert not rows[:, 4:].any()


@pytest.mark.parametrize("planner", ["dqn", "spin"])
@pytest.mark.parametrize(
    "silent", ["hear_odometry", "hear_camera", "hear_landmarks", "hear_belief", "hear_scan"]
)
def test_a_silent_input_stops_the_robot_within_300_ms(silent, planner):
    search, rows = simulate(planner, obstacles=[], silent=silent)
    assert rows[rows[:, 0] < 1.5][-1, 4:].any()
    assert not rows[rows[:, 0] > 1.5 - TICK + 0.3, 4:].any()
    assert search.outcome.startswith("no ")


@pytest.mark.parametrize("planner", ["dqn", "spin"])
def test_a_robot_that_does_not_advance_is_not_pushed_on(planner):
    search, rows = simulate(planner, slip=0)
    assert "odometry shows no progress" in search.outcome
    assert np.abs(rows[:, 4:]).sum() * TICK < 1


def test_the_time_limit_ends_a_search_off_the_map_honestly():
    search, rows = simulate(limits=replace(BLIND, max_time=3.0))
    assert search.outcome == "not localized within 3 s; no view matched the map"
    assert rows[-1, 4] == 0


LATE = {
    "scan": ["hear_scan"],
    "odometry": ["hear_odometry"],
    "images": ["hear_camera", "hear_landmarks", "hear_belief"],
}
LATE["all"] = [name for names in LATE.values() for name in names]
RING = [(2 * math.cos(angle), 2 * math.sin(angle), 0.4) for angle in np.linspace(0, math.tau, 24)]


def late_search(planner, sensor, delay):
    limits = replace(LIMITS, max_time=16, max_speed=1.0, max_acceleration=1.5)
    return simulate(planner, limits, route_along(0.0, 99), RING, delays=dict.fromkeys(LATE[sensor], delay))


@pytest.mark.parametrize("planner", PLANNERS)
@pytest.mark.parametrize("sensor", LATE)
def test_late_inputs_never_bring_a_robot_to_a_wall(planner, sensor):
    for delay in (0.2, 0.36, 0.5, 1.0, 3.0):
        search, rows = late_search(planner, sensor, delay)
        gaps = [np.hypot(rows[:, 1] - x, rows[:, 2] - y).min() - radius for x, y, radius in RING]
        assert min(gaps) > LIMITS.robot_radius + 0.07
        assert rows[:, 4:].any() == (delay < 0.4)
        assert (f"too old, {delay:.1f} s late" in search.outcome) == (delay > 0.4)


@pytest.mark.parametrize("planner", ["dqn", "spin"])
@pytest.mark.parametrize("sensor", LATE)
def test_inputs_that_are_a_little_late_change_a_move_little(planner, sensor):
    (_, prompt), (_, late) = (late_search(planner, sensor, delay) for delay in (0, 0.2))
    assert late[-1, 1:4] == pytest.approx(prompt[-1, 1:4], abs=0.1)
    assert np.count_nonzero(late[:, 4:]) == pytest.approx(np.count_nonzero(prompt[:, 4:]), rel=0.2)


def test_a_failed_reading_is_not_free_floor():
    search, rows = simulate(limits=replace(LIMITS, inf_is_valid=False), obstacles=[])
    assert not rows[:, 4:].any()
    assert "set inf_is_valid" in search.outcome


def test_only_a_verified_fix_ends_a_search():
    unverified = replace(FOUND, verified=False)
    search, rows = simulate(believe=lambda pose: FOUND if pose.x > 1 else unverified)
    assert (search.outcome, rows[-1, 1] > 1) == ("localized", True)
    search, _ = simulate(believe=lambda pose: unverified)
    assert not search.is_localized
    assert "could not be verified" in search.outcome


def test_a_frozen_picture_stops_a_search_at_once():
    search, rows = simulate(believe=lambda pose: replace(LOST, reason="frozen" if pose.x > 0.5 else ""))
    assert search.outcome == "the camera's picture is frozen"
    assert (rows[-1, 1] < 0.6, rows[-1, 4]) == (True, 0)
