"""One move, closed on odometry and kept within the limits of speed and acceleration."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from placewise_core.geometry import Pose, wrap_angle
from pole_nbv_planner.search.limits import Limits

ARRIVED = 0.05  # metres or radians
STALL_SLACK = 0.5
REACTION_SECONDS = 0.3  # from a scan to the wheels
MAX_CURVATURE = 1.5  # per metre
STEERING_GAIN = 1.5
REMEMBERED_TICKS = 200


@dataclass(frozen=True)
class Move:
    """A turn on the spot, or a drive forwards."""

    amount: float  # radians to the left, or metres
    is_turn: bool = False


class Driver:
    def __init__(self, move: Move, start: Pose, limits: Limits) -> None:
        self.move, self.done, self.heading = move, 0.0, start.yaw  # a drive steers towards the heading
        self.is_over = False
        self._goal, self._commanded, self._pose, self._limits = abs(move.amount), 0.0, start, limits
        self._top_rate, self._acceleration = (
            (limits.max_turn_rate, limits.max_turn_acceleration)
            if move.is_turn
            else (limits.max_speed, limits.max_acceleration)
        )
        self._rate = self._steering = 0.0
        self._history: deque[tuple[float, float]] = deque(maxlen=REMEMBERED_TICKS)  # times, and `_commanded`
        self._unreported = 0.0  # commanded since the odometry's stamp

    @property
    def velocity(self) -> tuple[float, float]:
        """The forward speed and the rate of turn."""
        return (
            (0.0, math.copysign(self._rate, self.move.amount))
            if self.move.is_turn
            else (self._rate, self._steering)
        )

    @property
    def is_stalled(self) -> bool:
        """Either the robot is stuck or it is moving unmeasured."""
        return self._commanded - self._unreported > STALL_SLACK + 3 * self.done

    def cut_short(self) -> None:
        self._goal = 0.0

    def hold(self) -> None:
        """Stop at once; the move goes on with the next `advance`."""
        self._rate = self._steering = 0.0

    def advance(self, pose: Pose, stamp: float, now: float, elapsed: float, room: float) -> None:
        """`room` is how far it is safe to go from the odometry's `pose`, which dates from `stamp`.

        Only a lack of room brakes harder than the limit.
        """
        # Any displacement counts, so that a miswired or jumping odometry shortens the move.
        self.done += self._pose.angle_to(pose) if self.move.is_turn else self._pose.distance_to(pose)
        self._commanded += self._rate * elapsed
        self._history.append((now, self._commanded))
        times, totals = np.transpose(self._history)
        self._unreported = self._commanded - float(np.interp(stamp, times, totals))
        self._pose, left, room = pose, self._goal - self.done - self._unreported, room - self._unreported
        if has_arrived := min(left, room) < ARRIVED:
            self.cut_short()
        wanted = 0.0 if has_arrived else min(self._top_rate, self._stoppable(left, elapsed))
        smooth = _towards(self._rate, wanted, self._acceleration * elapsed)
        self._rate = min(smooth, self._stoppable(room, REACTION_SECONDS))
        self.is_over = has_arrived and self._rate == 0

        sharpest = min(MAX_CURVATURE * self._rate, self._limits.max_turn_rate)
        steering = _towards(0, STEERING_GAIN * wrap_angle(self.heading - pose.yaw), sharpest)
        self._steering = (
            _towards(self._steering, steering, self._limits.max_turn_acceleration * elapsed)
            if self._rate
            else 0.0
        )

    def _stoppable(self, distance: float, delay: float) -> float:
        """The highest rate from which braking after a delay ends within the distance."""
        lost = self._acceleration * delay
        return math.sqrt(lost**2 + 2 * self._acceleration * distance) - lost if distance > 0 else 0.0


def _towards(value: float, wanted: float, step: float) -> float:
    return min(max(wanted, value - step), value + step)
