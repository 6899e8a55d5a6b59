"""A building whose two long corridors are exact copies, and the floor above it."""

import numpy as np

from placewise_core.geometry import Pose
from placewise_sim.worlds import textures
from placewise_sim.worlds.building import Building


class Offices(Building):
    """Only the short corridors, which show at the ends, tell the long ones apart."""

    def build(self) -> None:
        self._repeated_seed = self.random.integers(2**32)
        super().build()

    def _add_corridor(self, middle: Pose, length: float) -> None:
        own = self.random
        if length > self.ROUTE.long:
            self.random = np.random.default_rng(self._repeated_seed)
        super()._add_corridor(middle, length)
        self.random = own


class OfficesUpstairs(Offices):
    """The same plan, doors and furniture as the offices of its seed, with other notices."""

    def _notice(self, width: float, height: float) -> np.ndarray:
        downstairs = super()._notice(width, height)
        return textures.notice(np.random.default_rng(int(downstairs.sum())), width, height)
