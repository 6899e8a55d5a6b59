"""The default planner: turn until a view promises the mapped route, then follow it while that pays."""

import math

import numpy as np

from placewise_core.geometry import Pose
from placewise_core.values import BeliefSummary
from pole_nbv_planner.search.compass import HEADINGS, SOLVED, Compass, promise
from pole_nbv_planner.search.driver import Move
from pole_nbv_planner.search.planner import Planner, Situation, turn

PROMISING = 0.75  # worth following without looking further
HOPELESS, CONVINCING = 0.4, 0.9
PATIENCE, HOPELESS_PATIENCE = 3.0, 0.8  # metres without progress
LONGEST_FOLLOW = 6.0  # metres without a fix
DISCREDIT = 0.5  # the share of its promise that a direction loses once it has been followed in vain
SIGHT, LEAST_ROOM = 1.5, 0.4  # metres
ALIGNED = math.radians(25)
SIDESTEPS = np.radians(np.arange(-75, 76, 15))
PASSAGE = 4.0  # metres of play between walls, up to which a route is taken to run midway


class Scout(Planner):
    def __init__(self) -> None:
        self._compass = Compass()
        self._trust = np.ones(len(HEADINGS))
        self._is_sweeping = self._has_aimed = False
        self._needs_sweep = True
        self._progress_at = self._hope_at = self._followed_from = Pose(0, 0, 0)

    def observe(self, belief: BeliefSummary, seen_from: Pose) -> bool:
        self._compass.observe(belief, seen_from)
        if self._needs_sweep and not self._is_sweeping:
            return False
        if self._is_sweeping:
            return self._has_lead or self._compass.is_complete
        if belief.off_map < 0.5 or promise(belief) > CONVINCING:
            self._progress_at = seen_from
        if promise(belief) > HOPELESS:
            self._hope_at = seen_from
        if belief.localized:
            self._followed_from = seen_from
        limits = (
            (self._progress_at, PATIENCE),
            (self._hope_at, HOPELESS_PATIENCE),
            (self._followed_from, LONGEST_FOLLOW),
        )
        if any(seen_from.distance_to(pose) > limit for pose, limit in limits):
            self._abandon(seen_from.yaw)
        return self._needs_sweep

    def steer(self, situation: Situation) -> float | None:
        return self._way(situation)

    def choose(self, situation: Situation) -> Move | None:
        here = situation.odometry
        if self._needs_sweep and not self._is_sweeping and not self._has_lead:
            self._is_sweeping = True
            left, right = (
                sum(situation.room(side * a) for a in SIDESTEPS[SIDESTEPS > 0]) for side in (1, -1)
            )
            return turn(math.copysign(math.tau, left - right))  # routes run through open space
        if self._needs_sweep:
            self._needs_sweep = self._is_sweeping = False
            self._progress_at = self._hope_at = self._followed_from = here
        if abs(wanted := self._wanted(situation)) > math.pi / 2:  # the laser may not see that far round
            return turn(wanted)
        if (way := self._way(situation)) is None:
            return self._blocked(situation, here.yaw + wanted)
        if situation.room(0) >= LEAST_ROOM and (abs(way) <= ALIGNED or self._has_aimed):
            self._has_aimed = False
            return Move(math.inf)
        self._has_aimed = True
        return turn(way)

    @property
    def _has_lead(self) -> bool:
        return bool((self._compass.votes * self._trust).max() >= PROMISING)

    def _wanted(self, situation: Situation) -> float:
        return float(self._compass.turns(situation.odometry)[(self._compass.votes * self._trust).argmax()])

    def _way(self, situation: Situation) -> float | None:
        """The free direction nearest to the route's."""
        wanted = self._wanted(situation)
        if situation.belief.deviation > SOLVED:
            left, right = (situation.room(wanted + side * math.pi / 3) for side in (1, -1))
            wanted += math.atan2(left - right, PASSAGE) if left + right < PASSAGE else 0
        rooms = np.minimum([situation.room(wanted + aside) for aside in SIDESTEPS], SIGHT)
        merits = np.where(rooms >= LEAST_ROOM, 1.5 * rooms / SIGHT - np.abs(SIDESTEPS), -np.inf)
        return float(wanted + SIDESTEPS[merits.argmax()]) if merits.max() > -np.inf else None

    def _abandon(self, heading: float) -> None:
        self._trust = np.sqrt(self._trust) * np.where(np.cos(HEADINGS - heading) > 0.5, 1 - DISCREDIT, 1)
        self._compass, self._needs_sweep = Compass(), True

    def _blocked(self, situation: Situation, heading: float) -> Move | None:
        """Look round, then try the other directions; a robot that can drive in none gives up."""
        if not self._compass.is_complete:
            self._abandon(heading)
        else:
            self._compass.votes[np.cos(HEADINGS - heading) > 0] = 0
            if not self._compass.votes.any():
                return None
        return self.choose(situation)
