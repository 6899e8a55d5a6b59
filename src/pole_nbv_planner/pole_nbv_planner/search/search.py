"""One search for the robot's pose: look, choose a move, make it, until the localizer is sure."""

import math
from functools import partial

import numpy as np

from placewise_core.freshness import MAX_SILENCE
from placewise_core.geometry import ORIGIN, Pose
from placewise_core.scans import Scan
from placewise_core.values import Reason
from pole_nbv_planner.search.driver import ARRIVED, Driver, Move
from pole_nbv_planner.search.free_space import FreeSpace
from pole_nbv_planner.search.limits import Limits
from pole_nbv_planner.search.planner import Planner, Situation
from pole_nbv_planner.search.senses import ODOMETRY, SCAN, STATUS, Senses

LOST_SECONDS = 2.0
SETTLE_SECONDS = 0.1  # from the last command until the robot is at rest
JUMPED_BACK_SECONDS = 1.0
PRECISE = 0.11  # metres of deviation
REFINES_FOR = 20.0  # seconds of a rough fix, after which it is taken as it is
STILL = (0.0, 0.0)


class Search:
    """All times are on the ROS clock, so a simulator may run at any speed."""

    def __init__(self, planner: Planner, limits: Limits, now: float) -> None:
        self.moves, self.looks, self.distance = 0, 0, 0.0
        self.is_localized = False
        self.outcome = ""  # empty while the search goes on
        self.faults: list[str] = []  # of the inputs, while they hold the robot still
        self._planner, self._limits = planner, limits
        self._driver: Driver | None = None
        self._started = self._ticked = self._look_after = now
        self._observed = -math.inf
        self._rough_seconds, self._faulty_seconds, self._least_off_map = 0.0, 0.0, 1.0
        self._spaces: tuple[Scan, FreeSpace] | None = None

    @property
    def is_moving(self) -> bool:
        return self._driver is not None

    def hold(self) -> None:
        """The robot has been stopped from outside. A move starts again from rest."""
        if self._driver:
            self._driver.hold()

    def tick(self, senses: Senses, now: float) -> tuple[float, float]:
        """The forward speed and the rate of turn to command."""
        has_jumped_back = now < self._ticked - JUMPED_BACK_SECONDS
        elapsed, self._ticked = min(max(now - self._ticked, 0), MAX_SILENCE), now
        self._rough_seconds += elapsed * senses.belief.localized
        self.faults = senses.faults(now)
        self._faulty_seconds = self._faulty_seconds + elapsed if self.faults else 0.0
        if has_jumped_back:
            self.outcome = "the clock jumped back"
        elif senses.belief.reason == Reason.FROZEN and senses.inputs[STATUS].arrival >= self._started:
            self.outcome = "the camera's picture is frozen"
        elif self._faulty_seconds > LOST_SECONDS:
            self.outcome = f"{' and '.join(self.faults)} for {LOST_SECONDS:.0f} s"
        elif now - self._started > self._limits.max_time:
            self._give_up(senses, f"within {self._limits.max_time:g} s")
        elif self._driver and self._driver.is_stalled:
            self.outcome = "the odometry shows no progress"
        if self.outcome:
            return STILL
        status = senses.inputs[STATUS]
        if status.arrival >= self._started and status.stamp != self._observed:
            self._observe(senses)
            # A robot that needs no move needs no timely inputs either.
            if not self.looks and self._is_found(senses):
                self._decide(senses)
        if not (self.outcome or self._driver or self.faults) and senses.are_all_since(self._look_after):
            self._decide(senses)
        return self._drive(self._driver, senses, now, elapsed) if self._driver else STILL

    def _observe(self, senses: Senses) -> None:
        self._observed = senses.inputs[STATUS].stamp
        self._least_off_map = min(self._least_off_map, senses.belief.off_map)
        has_new_idea = self._planner.observe(senses.belief, senses.pose_at(STATUS))
        if self._driver and (has_new_idea or self._is_found(senses)):
            self._driver.cut_short()
        elif self._driver and not self._driver.move.is_turn:
            bend = self._planner.steer(self._situation(senses))
            self._driver.heading = self._driver.heading if bend is None else senses.odometry.yaw + bend

    def _situation(self, senses: Senses) -> Situation:
        def unseen(_: float) -> float:
            return math.inf if self._limits.allow_blind_moves else 0.0

        space = self._space(senses)
        room = partial(space.room, position=self._since_scan(senses)) if space else unseen
        return Situation(senses.odometry, senses.belief, senses.vector, room)

    def _space(self, senses: Senses) -> FreeSpace | None:
        if not (scan := senses.scan):
            return None
        if not (self._spaces and self._spaces[0] is scan):
            self._spaces = scan, FreeSpace(scan, self._limits.robot_radius, self._limits.inf_is_valid)
        return self._spaces[1]

    def _since_scan(self, senses: Senses) -> Pose:
        return senses.pose_at(SCAN).motion_to(senses.odometry)

    def _is_found(self, senses: Senses) -> bool:
        belief = senses.belief
        is_refined = (
            belief.deviation <= PRECISE or math.isinf(belief.deviation) or self._rough_seconds > REFINES_FOR
        )
        return belief.verified and (is_refined or self._is_blind(senses))

    def _is_blind(self, senses: Senses) -> bool:
        return not (senses.scan or self._limits.allow_blind_moves)

    def _decide(self, senses: Senses) -> None:
        self.looks += 1
        limits, left = self._limits, self._limits.max_distance - self.distance
        if self._is_found(senses):
            self.is_localized, self.outcome = True, "localized"
        elif left < 2 * ARRIVED:
            self._give_up(senses, f"within {limits.max_distance:g} m")
        elif not (move := self._planner.choose(self._situation(senses))):
            self._give_up(senses, self._why_stuck(senses))
        elif move.is_turn and not self._room(senses, move):
            self._give_up(senses, "and cannot turn: the scan shows something within robot_radius")
        else:
            self._driver = Driver(
                move if move.is_turn else Move(min(move.amount, left)), senses.odometry, limits
            )

    def _why_stuck(self, senses: Senses) -> str:
        if self._is_blind(senses):
            return "and may not drive without a laser scan or allow_blind_moves"
        if senses.scan and not self._limits.inf_is_valid and np.isposinf(senses.scan.ranges).any():
            return "and no move is left; set inf_is_valid if this laser's +inf means that nothing is in range"
        return "and no move is left"

    def _give_up(self, senses: Senses, reason: str) -> None:
        """A rough fix is still a fix, but an unverified one is not."""
        self.is_localized = senses.belief.verified
        hint = "; no view matched the map" if self._least_off_map >= 0.5 else ""
        if senses.belief.localized:
            hint = "; its fix could not be verified"
        self.outcome = "localized" if self.is_localized else f"not localized {reason}{hint}"

    def _drive(self, driver: Driver, senses: Senses, now: float, elapsed: float) -> tuple[float, float]:
        before = driver.done
        driver.advance(
            senses.odometry, senses.inputs[ODOMETRY].stamp, now, elapsed, self._room(senses, driver.move)
        )
        self.distance += 0 if driver.move.is_turn else driver.done - before
        if driver.is_over:
            self._driver, self.moves, self._look_after = None, self.moves + 1, now + SETTLE_SECONDS
        elif self.faults:
            driver.hold()
        return driver.velocity

    def _room(self, senses: Senses, move: Move) -> float:
        """The scan is moved by the odometry since. It counts unmoved too, in case the odometry has jumped."""
        if not (space := self._space(senses)):
            return math.inf if move.is_turn or self._limits.allow_blind_moves else 0.0
        positions = self._since_scan(senses), ORIGIN
        if move.is_turn:
            return math.inf if all(map(space.can_turn, positions)) else 0.0
        return min(space.room(0, position) for position in positions)
