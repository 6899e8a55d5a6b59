"""Scores fixes against true poses."""

import math
from dataclasses import dataclass, field

import numpy as np

from placewise_core.geometry import Pose
from sbow_localizer.tracking.fix import Fix

MAX_YAW_ERROR = math.radians(15)


@dataclass
class Score:
    """A pose is right if it lies within `tolerance` metres and MAX_YAW_ERROR of the truth."""

    tolerance: float
    distances: list[float] = field(default_factory=list)
    turns: list[float] = field(default_factory=list)
    right: list[bool] = field(default_factory=list)
    localized: list[bool] = field(default_factory=list)
    covered: list[bool] = field(default_factory=list)  # by the covariance's 95% ellipsoid

    def add(self, fix: Fix, truth: Pose) -> bool:
        """Whether the fix's pose is right."""
        self.distances.append(truth.distance_to(fix.pose))
        self.turns.append(truth.angle_to(fix.pose))
        self.localized.append(fix.summary.localized)
        self.covered.append(fix.estimate.covers(truth))
        self.right.append(self.distances[-1] <= self.tolerance and self.turns[-1] <= MAX_YAW_ERROR)
        return self.right[-1]

    def summary(self) -> dict[str, str]:
        limits = f"{self.tolerance:g} m and {math.degrees(MAX_YAW_ERROR):.0f} degrees"
        lines = {
            "recall": f"{np.mean(self.right):.1%} of best candidates are within {limits}",
            "wrong fixes": str(np.greater(self.localized, self.right).sum()),
        }
        if any(self.localized):
            metres, degrees = np.array([self.distances, np.degrees(self.turns)])[:, self.localized]
            for name, share in (("median error", 50), ("95th percentile", 95)):
                lines[name] = (
                    f"{np.percentile(metres, share):.2f} m, {np.percentile(degrees, share):.2f} degrees"
                )
        return lines
