"""A Bayes filter over the places of a map, with a state for being on none of them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from placewise_core.geometry import Pose
from sbow_localizer.tracking.evidence import Evidence
from sbow_localizer.tracking.layout import Layout

CARRIED_AWAY = 0.002  # the chance, between two views, of ending up anywhere at all
LEAVES_MAP = 0.01
ENTERS_MAP = 0.05
WINS_FIX, KEEPS_FIX = 0.98, 0.5
MAX_AGREEMENT_WHEN_LOST = 0.8


@dataclass(frozen=True)
class Belief:
    places: np.ndarray  # the probability of each, given that the robot is on the map
    on_map: float
    has_fix: bool = False

    @classmethod
    def lost(cls, places: int) -> Belief:
        return cls(np.full(places, 1 / places), 0.5)

    def moved(self, layout: Layout, motion: Pose | None) -> Belief:
        carried = layout.carry(self.places, motion)
        stays = self.on_map * float(carried.sum()) * (1 - LEAVES_MAP)
        places = carried + CARRIED_AWAY / len(carried)
        return Belief(places / places.sum(), stays + (1 - stays) * ENTERS_MAP, self.has_fix)

    def weighed(self, evidence: Evidence) -> Belief:
        """Agreement can keep a fix but never win one, since an unmapped look-alike agrees too."""
        # What was won at one place is worth nothing at another.
        before, had_fix = (
            (min(self.on_map, 0.5), False) if evidence.is_elsewhere else (self.on_map, self.has_fix)
        )
        agreement = evidence.agreement if had_fix else min(evidence.agreement, MAX_AGREEMENT_WHEN_LOST)
        joint, support = self.places * evidence.likelihoods, before * agreement * evidence.proof
        on_map = support / (support + 1 - before)
        return Belief(joint / joint.sum(), on_map, on_map > (KEEPS_FIX if had_fix else WINS_FIX))
