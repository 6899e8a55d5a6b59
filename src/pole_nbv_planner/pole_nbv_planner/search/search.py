"""One search for the robot's pose: look, choose a move, make it, until the localizer is sure."""

import math

from pole_nbv_planner.search.driver import ARRIVED, Driver, Move
from pole_nbv_planner.search.free_space import FreeSpace
from pole_nbv_planner.search.limits import Limits
from pole_nbv_planner.search.planner import Planner, Situation
from pole_nbv_planner.search.senses import STATUS, Senses

FRESH_SECONDS = 0.25  # the robot moves only on inputs this recent
LOST_SECONDS = 2.0
SETTLE_SECONDS = 0.1  # until the inputs that arrive were taken at rest
PRECISE = 0.11  # metres of deviation
REFINES_FOR = 20.0  # seconds of a rough fix, after which it is taken as it is
STILL = (0.0, 0.0)


class Search:
    def __init__(self, planner: Planner, limits: Limits, now: float) -> None:
        self.moves, self.looks, self.distance = 0, 0, 0.0
        self.is_localized = False
        self.outcome = ""  # empty while the search goes on
        self._planner, self._limits = planner, limits
        self._driver: Driver | None = None
        self._started = self._ticked = self._look_after = now
        self._observed = -math.inf
        self._rough_seconds, self._least_off_map = 0.0, 1.0

    @property
    def is_moving(self) -> bool:
        return self._driver is not None

    def tick(self, senses: Senses, now: float) -> tuple[float, float]:
        """The forward speed and the rate of turn to command."""
        elapsed, self._ticked = min(now - self._ticked, FRESH_SECONDS), now
        self._rough_seconds += elapsed * senses.belief.localized
        if lost := senses.missing(now - LOST_SECONDS):
            self.outcome = f"no {' or '.join(lost)} for {LOST_SECONDS:.0f} s"
        elif now - self._started > self._limits.max_time:
            self._give_up(senses, f"within {self._limits.max_time:g} s")
        elif self._driver and self._driver.is_stalled:
            self.outcome = "the odometry shows no progress"
        if self.outcome:
            return STILL
        if senses.arrivals[STATUS] > max(self._observed, self._started):
            self._observe(senses)
        if not self._driver and not senses.missing(self._look_after):
            self._decide(senses)
        return self._drive(self._driver, senses, now, elapsed) if self._driver else STILL

    def _observe(self, senses: Senses) -> None:
        self._observed = senses.arrivals[STATUS]
        self._least_off_map = min(self._least_off_map, senses.belief.off_map)
        has_new_idea = self._planner.observe(senses.belief, senses.belief_pose)
        if self._driver and (has_new_idea or self._is_found(senses)):
            self._driver.cut_short()
        elif self._driver and not self._driver.move.is_turn:
            bend = self._planner.steer(self._situation(senses))
            self._driver.heading = self._driver.heading if bend is None else senses.odometry.yaw + bend

    def _situation(self, senses: Senses) -> Situation:
        def unseen(_: float) -> float:
            return math.inf if self._limits.allow_blind_moves else 0.0

        space = self._space(senses)
        return Situation(senses.odometry, senses.belief, senses.vector, space.room if space else unseen)

    def _space(self, senses: Senses) -> FreeSpace | None:
        return FreeSpace(senses.scan, self._limits.robot_radius) if senses.scan else None

    def _is_found(self, senses: Senses) -> bool:
        belief = senses.belief
        is_refined = (
            belief.deviation <= PRECISE or math.isinf(belief.deviation) or self._rough_seconds > REFINES_FOR
        )
        return belief.localized and (is_refined or self._is_blind(senses))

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
            self._give_up(
                senses,
                "and may not drive without a laser scan or allow_blind_moves"
                if self._is_blind(senses)
                else "and no move is left",
            )
        elif move.is_turn and not self._room(senses, move):
            self._give_up(senses, "and cannot turn: the scan shows something within robot_radius")
        else:
            self._driver = Driver(
                move if move.is_turn else Move(min(move.amount, left)), senses.odometry, limits
            )

    def _give_up(self, senses: Senses, reason: str) -> None:
        """A rough fix is still a fix."""
        self.is_localized = senses.belief.localized
        hint = "; no view matched the map" if self._least_off_map >= 0.5 else ""
        self.outcome = "localized" if self.is_localized else f"not localized {reason}{hint}"

    def _drive(self, driver: Driver, senses: Senses, now: float, elapsed: float) -> tuple[float, float]:
        before = driver.done
        driver.advance(senses.odometry, elapsed, self._room(senses, driver.move))
        self.distance += 0 if driver.move.is_turn else driver.done - before
        if driver.is_over:
            self._driver, self.moves, self._look_after = None, self.moves + 1, now + SETTLE_SECONDS
        elif senses.missing(now - FRESH_SECONDS):
            driver.hold()
        return driver.velocity

    def _room(self, senses: Senses, move: Move) -> float:
        if not move.is_turn:
            return self._situation(senses).room(0)
        return 0.0 if (space := self._space(senses)) and not space.can_turn else math.inf
