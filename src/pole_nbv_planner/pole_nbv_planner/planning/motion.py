"""One straight move, closed on odometry."""

import math

from placewise_core.geometry import Pose

ARRIVED = 0.02  # metres
STALL_SLACK = 0.5  # metres


class ForwardMove:
    def __init__(self, length: float, start: Pose, max_speed: float, acceleration: float) -> None:
        self.length, self.travelled, self.speed = length, 0.0, 0.0
        self._commanded = 0.0
        self._pose, self._max_speed, self._acceleration = start, max_speed, acceleration

    @property
    def is_done(self) -> bool:
        return self.length - self.travelled < ARRIVED

    @property
    def is_stalled(self) -> bool:
        """Either the robot is stuck or it is moving unmeasured."""
        return self._commanded > STALL_SLACK + 3 * self.travelled

    def advance(self, pose: Pose, elapsed: float) -> None:
        # Any displacement counts, so that a miswired or jumping odometry shortens the move.
        self.travelled += self._pose.distance_to(pose)
        self._commanded += self.speed * elapsed
        self._pose = pose
        braking = math.sqrt(2 * self._acceleration * max(self.length - self.travelled, 0))
        self.speed = min(self._max_speed, self.speed + self._acceleration * elapsed, braking)
