"""What a localizer says about a frame."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from placewise_core.cameras import flattened, planar
from placewise_core.frames import Frame
from placewise_core.geometry import ORIGIN, Pose, wrap_angle
from placewise_core.inference.heads import Features
from placewise_core.occupancy import OccupancyGrid
from placewise_core.values import BeliefSummary, Pole
from sbow_localizer.maps.keyframes import Keyframes

SAME_LOCATION = 2.5  # spacings: neighbouring keyframes back each other up rather than compete
CHI_SQUARE_95 = 7.8  # for three degrees of freedom
CONSISTENT = 14.0  # the largest squared Mahalanobis distance between estimates of one pose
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

    @property
    def yaw_deviation(self) -> float:
        return math.sqrt(self.covariance[2, 2])

    def covers(self, truth: Pose) -> bool:
        """Whether a pose lies inside the ellipsoid of 95%."""
        return self.surprise(Estimate(truth, np.zeros((3, 3)))) < CHI_SQUARE_95

    def surprise(self, other: Estimate) -> float:
        """The squared Mahalanobis distance between two independent estimates."""
        difference = self._difference(other)
        return float(difference @ np.linalg.solve(self.covariance + other.covariance, difference))

    def fused(self, other: Estimate) -> Estimate:
        gain = self.covariance @ np.linalg.inv(self.covariance + other.covariance)
        x, y, yaw = np.add(self.pose, gain @ self._difference(other)).tolist()
        return Estimate(Pose(x, y, wrap_angle(yaw)), self.covariance - gain @ self.covariance)

    def _difference(self, other: Estimate) -> np.ndarray:
        own, theirs = self.pose, other.pose
        return np.array([theirs.x - own.x, theirs.y - own.y, wrap_angle(theirs.yaw - own.yaw)])


@dataclass(frozen=True)
class Fix:
    """The best candidate. Trust it only if `summary.localized`."""

    summary: BeliefSummary
    keyframe: int
    estimate: Estimate
    offset_px: float
    # The likeliest places: a keyframe at each, and its probability if the robot is on the map.
    places: np.ndarray
    probabilities: np.ndarray
    # The keyframe's corners that were found: x and y in its picture, then in the view's, as fractions.
    matches: np.ndarray = field(default_factory=lambda: np.zeros((0, 4)))
    may_steer: bool = False  # it was verified, and is now either matched or bridged

    @property
    def pose(self) -> Pose:
        return self.estimate.pose

    @property
    def state(self) -> str:
        return "localized" if self.summary.localized else "searching"


class AnyLocalizer(Protocol):
    keyframes: Keyframes

    def reset(self) -> None: ...

    def use_grid(self, grid: OccupancyGrid | None) -> None: ...

    def problems(self) -> Iterable[tuple[str, str]]:
        """A subject and a sentence for each."""

    def update(self, frame: Frame, features: Features, poles: Sequence[Pole]) -> Fix: ...


def at_keyframe(keyframes: Keyframes, keyframe: int, frame: Frame, offset: float, spacing: float) -> Estimate:
    """The base's pose if the camera stood where the keyframe's did, turned as the image offset implies."""
    camera, is_metric = frame.pinhole or keyframes.camera(keyframe), keyframes.floor(keyframe).is_metric
    pose = (
        flattened(keyframes.camera_poses[keyframe] @ np.linalg.inv(frame.view_on_base()))
        if is_metric
        else None
    )
    to_camera = planar(frame.mount) if is_metric else ORIGIN
    turn = camera.bearing(0.5 - offset / 2) - camera.bearing(0.5 + offset / 2) if camera else 0.0
    position = max(POSITION_DEVIATION, spacing)
    deviations = [position, position, YAW_DEVIATION if camera else UNCALIBRATED_YAW_DEVIATION]
    at_camera = (pose or keyframes.pose(keyframe)).after(to_camera).after(Pose(0, 0, turn))
    return Estimate(at_camera, np.diag(np.square(deviations))).after(to_camera.inverse())
