"""The path that is mapped: an anticlockwise rectangle with round corners."""

import math
from dataclasses import dataclass

from placewise_core.geometry import Pose


@dataclass(frozen=True)
class Route:
    long: float  # the straights, in metres
    short: float
    radius: float

    @property
    def corner(self) -> float:
        return self.radius * math.pi / 2

    @property
    def length(self) -> float:
        return 2 * (self.long + self.short) + 4 * self.corner

    def pose_along(self, travel: float, left: float = 0.0) -> Pose:
        """The pose `travel` metres from the start and `left` metres to the left of the centre line."""
        remaining, x, y, yaw = travel % self.length, 0.0, 0.0, 0.0
        for straight in (self.long, self.short) * 2:
            ahead = min(remaining, straight)
            turned = yaw + min(remaining - ahead, self.corner) / self.radius
            x += ahead * math.cos(yaw) + self.radius * (math.sin(turned) - math.sin(yaw))
            y += ahead * math.sin(yaw) - self.radius * (math.cos(turned) - math.cos(yaw))
            remaining, yaw = max(remaining - straight - self.corner, 0.0), turned
        return Pose(x, y, yaw).after(Pose(0, left, 0))
