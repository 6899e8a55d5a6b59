"""A footpath past halls built to one design, blank walls, lawns and trees. Bins and vans come and go."""

import numpy as np

from placewise_core.geometry import Pose
from placewise_sim.worlds import textures
from placewise_sim.worlds.outdoors import Outdoors
from placewise_sim.worlds.scenery import some_colour
from placewise_sim.worlds.street import OUTER_ROWS

BLANK_SHARE, ALIKE_SHARE = 0.25, 0.35


class Campus(Outdoors):
    def build(self) -> None:
        self._design = int(self.random.integers(2**31))
        self.add_ground((4.0, (150, 165, 175)))
        for start, end in OUTER_ROWS:
            self.add_row(start, end, depth=6.0)
        self.add_row((5, 11), (19, 11), depth=8.0)
        self.add_poles_and_trees(aside=(2.2, 3.0))
        for x, y in ((0, 8), (1, 15), (24, 7), (23, 15)):
            self.add_tree(Pose(x + self.random.normal(0, 0.6), y + self.random.normal(0, 0.6), 0))
        for travel in self.random.uniform(0, self.ROUTE.length, 4):
            wall = textures.plaster(self.random, self.random.uniform(3, 5), 2.4)
            size = (wall.shape[1] / textures.PIXELS_PER_METRE, 0.25, 2.4)
            self.stand("box", self.ROUTE.pose_along(travel, -3.6), size, texture=self.save(wall))
        for travel in self.random.uniform(0, self.ROUTE.length, 6):
            self._add_bench(self.ROUTE.pose_along(travel, float(self.random.choice([-2.3, 2.3]))))
        for travel in self.passing.uniform(0, self.ROUTE.length, 8):
            place = self.ROUTE.pose_along(travel, self.passing.choice([-1, 1]) * self.passing.uniform(1.1, 2))
            self.stand("box", place, (0.55, 0.55, 1.0), colour=some_colour(self.passing, high=0.5))
        for travel in self.passing.uniform(0, self.ROUTE.length, 2):
            self.stand(
                "box", self.ROUTE.pose_along(travel, -3), (4, 1.7, 1.9), colour=some_colour(self.passing)
            )

    def facade(self, width: float, storeys: int) -> textures.Facade:
        draw = self.random.random()
        if draw < BLANK_SHARE:
            wall = textures.plaster(self.random, width, storeys * textures.STOREY)
            return textures.Facade(wall, np.zeros_like(wall))
        is_alike = draw < BLANK_SHARE + ALIKE_SHARE
        return textures.facade(np.random.default_rng(self._design) if is_alike else self.random, 7.5, storeys)

    def _add_bench(self, place: Pose) -> None:
        self.stand("box", place, (1.5, 0.4, 0.38), colour=(0.45, 0.45, 0.45))
        self.stand("box", place, (1.7, 0.45, 0.07), on=0.38, colour=(0.45, 0.28, 0.14))
