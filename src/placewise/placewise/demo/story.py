"""What happened in a demo run."""

import math
from dataclasses import dataclass

from placewise_core.frames import Frame
from placewise_core.geometry import Pose
from placewise_msgs.msg import LocalizationStatus, PlaceCategory, PoleLandmarks

MAX_DISTANCE_ERROR = 1.0
MAX_YAW_ERROR = math.radians(10)


@dataclass(frozen=True)
class Stop:
    """A view on which the planner decided, with the three nodes' outputs for it."""

    distance: float
    frame: Frame
    truth: Pose
    category: PlaceCategory
    landmarks: PoleLandmarks
    status: LocalizationStatus


@dataclass(frozen=True)
class Story:
    stops: list[Stop]
    message: str
    pose: Pose | None  # as published on the pose topic

    @property
    def errors(self) -> tuple[float, float]:
        """Metres and radians; infinite without a fix."""
        truth = self.stops[-1].truth
        if self.pose is None:
            return math.inf, math.inf
        return truth.distance_to(self.pose), truth.angle_to(self.pose)

    @property
    def is_right(self) -> bool:
        return self.errors[0] <= MAX_DISTANCE_ERROR and self.errors[1] <= MAX_YAW_ERROR


def describe(pose: Pose) -> str:
    return f"x {pose.x:.2f} m, y {pose.y:.2f} m, heading {math.degrees(pose.yaw):.1f}°"
