"""A Bayes filter over the places of a map, with a state for being on none of them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from placewise_core.geometry import Pose
from sbow_localizer.layout import Layout

CARRIED_AWAY = 0.002  # the chance, between two views, of ending up anywhere at all
LEAVES_MAP = 0.01
ENTERS_MAP = 0.05


@dataclass(frozen=True)
class Belief:
    places: np.ndarray  # the probability of each, given that the robot is on the map
    on_map: float

    @classmethod
    def lost(cls, places: int) -> Belief:
        return cls(np.full(places, 1 / places), 0.5)

    def moved(self, layout: Layout, motion: Pose | None) -> Belief:
        carried = layout.carry(self.places, motion)
        stays = self.on_map * carried.sum() * (1 - LEAVES_MAP)
        places = carried + CARRIED_AWAY / len(carried)
        return Belief(places / places.sum(), stays + (1 - stays) * ENTERS_MAP)

    def weighed(self, likelihoods: np.ndarray) -> Belief:
        """`likelihoods` say how much better each place explains the view than an unmapped one does."""
        joint = self.places * likelihoods
        support = self.on_map * joint.sum()
        return Belief(joint / joint.sum(), float(support / (support + 1 - self.on_map)))
