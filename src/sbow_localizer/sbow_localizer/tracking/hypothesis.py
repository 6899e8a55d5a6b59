"""One guess at where the robot is, and what has spoken for it."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from placewise_core.geometry import Pose
from sbow_localizer.settings import Settings
from sbow_localizer.tracking.fix import Estimate
from sbow_localizer.tracking.laser_witness import Verdict
from sbow_localizer.tracking.verification import Verification

TIGHT_DEVIATION = 0.45  # metres; a tighter pose is worth more than a keyframe's own


class Evidence(NamedTuple):
    """What views have said of a hypothesis, averaged over the last few. `Cues` explains each."""

    log_support: float
    log_resemblance: float
    same_light: float
    solved: float
    apart: float


class Sight(Enum):
    """What the current view makes of a hypothesis."""

    UNCHECKED = auto()
    MATCHED = auto()
    UNMAPPED = auto()  # the map has no such view
    CONTRADICTED = auto()


@dataclass(frozen=True)
class Hypothesis:
    floor: int
    keyframe: int
    estimate: Estimate  # of the base; along a route, x counts places
    odds: float  # the logarithm of its odds against being off the map
    streak: float = 0.0  # the odds that its last views gave it, with the older ones fading
    pace: float = 1.0  # places from one view to the next, along a route
    recent_places: tuple[int, ...] = ()  # that its last views showed
    evidence: Evidence | None = None
    checked_views: int = 0
    agreed_metres: float = 0.0  # of solved poses in step with the odometry
    unsolved_metres: float = 0.0
    is_held: bool = False  # it was the fix, and nothing has contradicted it since
    is_verified: bool = False  # it was a verified fix, and unbroken odometry has carried it since
    # Of the current view:
    gain: float = 0.0  # the odds that it gave
    sight: Sight = Sight.UNCHECKED
    verdict: Verdict = Verdict.SILENT
    scan_share: float = 0.0  # of the returns that fit, if the scan agrees
    verification: Verification | None = None

    @property
    def pose(self) -> Pose:
        return self.estimate.pose

    @property
    def is_tight(self) -> bool:
        return self.estimate.deviation < TIGHT_DEVIATION

    def driven(self, motion: Pose, settings: Settings) -> Hypothesis:
        metres, moved = math.hypot(motion.x, motion.y), self.estimate.after(motion)
        turn = (
            abs(motion.yaw) * settings.odometry_turn_deviation**2
            + metres * settings.odometry_veer_deviation**2
        )
        position = (metres + 0.1 * abs(motion.yaw)) * settings.odometry_deviation**2
        estimate = Estimate(moved.pose, moved.covariance + np.diag([position, position, turn]))
        return replace(self, estimate=estimate, unsolved_metres=self.unsolved_metres + metres)

    def spread(self, spacing: float, settings: Settings) -> Hypothesis:
        """After a step that nothing measured."""
        position = (settings.blind_deviation * spacing) ** 2
        covariance = self.estimate.covariance + np.diag(
            [position, position, settings.blind_turn_deviation**2]
        )
        return replace(self, estimate=Estimate(self.pose, covariance), agreed_metres=0.0, is_verified=False)

    def paced(self) -> Hypothesis:
        """After a step along a route."""
        pose = self.pose._replace(x=self.pose.x + self.pace)
        return replace(self, estimate=Estimate(pose, self.estimate.covariance))

    def before_view(self, discount: float) -> Hypothesis:
        unseen = replace(self, gain=0.0, sight=Sight.UNCHECKED, verdict=Verdict.SILENT, verification=None)
        return replace(unseen, odds=self.odds - discount)

    def doubted(self) -> Hypothesis:
        """Its fix has to be won and verified again."""
        return replace(self, is_held=False, is_verified=False, agreed_metres=0.0, checked_views=0, streak=0.0)

    def with_evidence(self, evidence: Evidence, memory: float) -> Hypothesis:
        kept = min(memory, self.checked_views / (self.checked_views + 1))
        mean = Evidence(
            *(kept * np.array(self.evidence or evidence) + (1 - kept) * np.array(evidence)).tolist()
        )
        return replace(self, evidence=mean, checked_views=self.checked_views + 1)
