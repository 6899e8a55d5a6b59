"""A street round a block, where every house is different and the parked cars change."""

import numpy as np

from placewise_sim.worlds.outdoors import Outdoors
from placewise_sim.worlds.scenery import some_colour

OUTER_ROWS = [((-14, -9), (38, -9)), ((38, -5), (38, 27)), ((38, 31), (-14, 31)), ((-14, 27), (-14, -5))]
INNER_ROWS = [((1, 8), (23, 8)), ((23, 14), (1, 14))]


class Street(Outdoors):
    SHADOWS = True
    BALL = "sphere"

    def build(self) -> None:
        self.add_ground((10.0, (165, 170, 175)), (6.0, (95, 92, 92)))
        for rows, depth in ((OUTER_ROWS, 6.0), (INNER_ROWS, 5.9)):
            for start, end in rows:
                self.add_row(start, end, depth)
        self.add_poles_and_trees(aside=(3.2, 3.8))
        for travel in self.passing.choice(np.arange(6, self.ROUTE.length - 6, 6), 5, replace=False):
            place = self.ROUTE.pose_along(travel, -2.4)
            self.stand("box", place, (3.4, 1.5, 0.6), on=0.25, colour=some_colour(self.passing))
            self.stand("box", place, (1.8, 1.35, 0.46), on=0.85, colour=(0.12, 0.16, 0.2))
            self.stand("box", place, (2.6, 1.4, 0.26), colour=(0.03, 0.03, 0.03))
