"""What a localizer says about a frame."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from placewise_core.cameras import Camera
from placewise_core.frames import Frame
from placewise_core.geometry import Pose, wrap_angle
from placewise_core.inference.heads import Features
from placewise_core.values import BeliefSummary, Pole
from sbow_localizer.maps.keyframes import Keyframes

SAME_LOCATION = 2.5  # spacings: neighbouring keyframes back each other up rather than compete
CHI_SQUARE_95 = 7.8  # for three degrees of freedom
POSITION_DEVIATION = 0.9  # metres, when nothing says how far from the keyframe the robot is
YAW_DEVIATION, UNCALIBRATED_YAW_DEVIATION = math.radians(5), math.radians(20)


@dataclass(frozen=True)
class Estimate:
    pose: Pose
    covariance: np.ndarray  # of x, y and yaw, in the map's axes

    @property
    def deviation(self) -> float:
        """Of the position, in metres."""
        return math.sqrt(self.covariance[0, 0] + self.covariance[1, 1])

    def after(self, motion: Pose) -> Estimate:
        """Of another point on the same robot."""
        pose, lever = self.pose.after(motion), np.eye(3)
        lever[:2, 2] = self.pose.y - pose.y, pose.x - self.pose.x
        return Estimate(pose, lever @ self.covariance @ lever.T)

    def covers(self, truth: Pose) -> bool:
        """Whether a pose lies inside the ellipsoid of 95%."""
        error = np.array(
            [self.pose.x - truth.x, self.pose.y - truth.y, wrap_angle(self.pose.yaw - truth.yaw)]
        )
        return bool(error @ np.linalg.solve(self.covariance, error) < CHI_SQUARE_95)


@dataclass(frozen=True)
class Fix:
    """The best candidate. Trust it only if `summary.localized`."""

    summary: BeliefSummary
    keyframe: int
    estimate: Estimate
    offset_px: float
    # The belief: a keyframe for each place, and that place's probability if the robot is on the map.
    places: np.ndarray
    probabilities: np.ndarray

    @property
    def pose(self) -> Pose:
        return self.estimate.pose

    @property
    def state(self) -> str:
        return "localized" if self.summary.localized else "searching"


class AnyLocalizer(Protocol):
    keyframes: Keyframes

    def reset(self) -> None: ...

    def update(self, frame: Frame, features: Features, poles: Sequence[Pole]) -> Fix: ...


def at_keyframe(pose: Pose, offset: float, camera: Camera | None, spacing: float) -> Estimate:
    """The keyframe's position, with the heading that the image offset implies."""
    turn = camera.bearing(0.5 - offset / 2) - camera.bearing(0.5 + offset / 2) if camera else 0.0
    position = max(POSITION_DEVIATION, spacing)
    deviations = [position, position, YAW_DEVIATION if camera else UNCALIBRATED_YAW_DEVIATION]
    return Estimate(pose._replace(yaw=wrap_angle(pose.yaw + turn)), np.diag(np.square(deviations)))
