"""A Bayes filter over the places of a map, with a state for being on none of them."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from placewise_core.geometry import Pose
from sbow_localizer.tracking.evidence import Evidence
from sbow_localizer.tracking.layout import Layout

CARRIED_AWAY = 0.002  # the chance, between two views, of ending up anywhere at all
LEAVES_MAP = 0.01
ENTERS_MAP = 0.05
WINS_FIX, KEEPS_FIX = 0.98, 0.5
MAX_AGREEMENT_WHEN_LOST = 0.8
REMEMBERED_VIEWS = 10
REPEAT_DISCOUNT = 8.0


@dataclass(frozen=True)
class Belief:
    places: np.ndarray  # the probability of each, given that the robot is on the map
    on_map: float
    has_fix: bool = False
    matched: tuple[int, ...] = ()  # the best places of the last views

    @classmethod
    def lost(cls, places: int) -> Belief:
        return cls(np.full(places, 1 / places), 0.5)

    def moved(self, layout: Layout, motion: Pose | None) -> Belief:
        carried = layout.carry(self.places, motion)
        stays = self.on_map * float(carried.sum()) * (1 - LEAVES_MAP)
        places = carried + CARRIED_AWAY / len(carried)
        return replace(self, places=places / places.sum(), on_map=stays + (1 - stays) * ENTERS_MAP)

    def weighed(self, evidence: Evidence) -> Belief:
        # What was won at one place is worth nothing at another.
        had_fix = self.has_fix and not evidence.is_elsewhere
        before = min(self.on_map, 0.5) if evidence.is_elsewhere else self.on_map
        # Agreement can keep a fix but never win one, since an unmapped look-alike agrees too.
        agreement = evidence.agreement if had_fix else min(evidence.agreement, MAX_AGREEMENT_WHEN_LOST)
        # A keyframe that resembles a whole stretch of other views must not prove itself over and over.
        proof = max(evidence.proof / REPEAT_DISCOUNT, 1) if evidence.place in self.matched else evidence.proof
        support, joint = before * agreement * proof, self.places * evidence.likelihoods
        on_map = support / (support + 1 - before)
        return Belief(
            places=joint / joint.sum(),
            on_map=on_map,
            has_fix=on_map > (KEEPS_FIX if had_fix else WINS_FIX),
            matched=(*self.matched, evidence.place)[-REMEMBERED_VIEWS:],
        )
