"""A ring of look-alike corridors with rooms outside it. Notices stay; cartons and trolleys come and go."""

import math

import numpy as np

from placewise_core.geometry import Pose
from placewise_sim.worlds import textures
from placewise_sim.worlds.route import Route
from placewise_sim.worlds.scenery import Scenery, some_colour

HALF_WIDTH, CEILING, THICKNESS = 1.6, 2.8, 0.12
BAY, ROOM_DEPTH = 3.6, 3.5
DOOR_WIDTH, DOOR_HEIGHT, JAMB = 1.0, 2.1, 0.09
FLOOR_SIZE = 40.0


class Building(Scenery):
    """Walls are placed by poses on them, with x along the wall and the corridor to the left."""

    ROUTE = Route(15.0, 8.0, 1.5)

    def build(self) -> None:
        self._paint = tuple(self.random.uniform(175, 235) + self.random.uniform(-7, 7, 3))
        self._doors, self._frames = some_colour(self.random, 0.15, 0.6), some_colour(self.random, 0.1, 0.45)
        if self.random.random() < 0.3:
            self._frames = (0.95, 0.95, 0.92)
        route, size = self.ROUTE, (FLOOR_SIZE, FLOOR_SIZE, 0.0)
        centre = Pose(route.long / 2, route.short / 2 + route.radius, 0)
        self.stand("plane", centre, size, texture=self.save(textures.tiles(self.random, FLOOR_SIZE)))
        self.stand("box", centre, (FLOOR_SIZE, FLOOR_SIZE, 0.1), on=CEILING, colour=(0.95, 0.95, 0.95))
        travel = 0.0
        for straight in (route.long, route.short) * 2:
            self._add_corridor(route.pose_along(travel + straight / 2), straight + 2 * route.radius)
            travel += straight + route.corner
        for travel in self.passing.uniform(0, route.length, 7):
            place = route.pose_along(travel, float(self.passing.choice([-1.15, 1.15])))
            box = (self.passing.uniform(0.4, 0.9), 0.45, self.passing.uniform(0.4, 1.1))
            self.stand("box", place, box, colour=some_colour(self.passing, 0.2, 0.7))

    def _add_corridor(self, middle: Pose, length: float) -> None:
        self._add_side(middle.after(Pose(0, -HALF_WIDTH, 0)), length + 2 * HALF_WIDTH, has_rooms=True)
        self._add_side(middle.after(Pose(0, HALF_WIDTH, math.pi)), length - 2 * HALF_WIDTH, has_rooms=False)
        for along in np.arange(-length / 2, length / 2 - 1, 6.0):
            self.stand(
                "box", middle.after(Pose(along, 0, 0)), (1.0, 0.3, 0.05), on=CEILING - 0.05, is_lamp=True
            )

    def _add_side(self, middle: Pose, length: float, has_rooms: bool) -> None:
        count = round(length / BAY)
        width = length / count
        for index in range(count):
            bay = middle.after(Pose((index + 0.5) * width - length / 2, 0, 0))
            if self.random.random() < 0.4:
                self._add_wall(bay, width)
                self._decorate(bay, width)
                continue
            is_open = has_rooms and self.random.random() < 0.6
            self._add_doorway(bay, width, is_open)
            if is_open:
                self._add_room(bay, width)

    def _add_wall(self, middle: Pose, width: float, on: float = 0.0) -> None:
        texture = self.save(textures.plaster(self.random, width, CEILING - on, self._paint, skirting=not on))
        self.stand("box", middle, (width, THICKNESS, CEILING - on), on=on, texture=texture)

    def _add_doorway(self, bay: Pose, width: float, is_open: bool) -> None:
        beside, depth = (width - DOOR_WIDTH) / 2, THICKNESS + 0.06
        for side in (-1, 1):
            panel = bay.after(Pose(side * (width - beside) / 2, 0, 0))
            self._add_wall(panel, beside)
            if self.random.random() < 0.3:
                self._hang(panel, beside - 0.5)
            jamb = bay.after(Pose(side * DOOR_WIDTH / 2, 0, 0))
            self.stand("box", jamb, (JAMB, depth, DOOR_HEIGHT), colour=self._frames, is_pole=True)
        self._add_wall(bay, DOOR_WIDTH, on=DOOR_HEIGHT)
        self.stand("box", bay, (DOOR_WIDTH + JAMB, depth, JAMB), on=DOOR_HEIGHT, colour=self._frames)
        if not is_open:
            self.stand("box", bay, (DOOR_WIDTH, 0.05, DOOR_HEIGHT), colour=self._doors)
            self.stand("box", bay.after(Pose(0.35, 0, 0)), (0.14, 0.11, 0.04), on=1.0, colour=(0.8, 0.8, 0.8))

    def _add_room(self, bay: Pose, width: float) -> None:
        back = bay.after(Pose(0, -ROOM_DEPTH, 0))
        self._add_wall(back, width)
        self._hang(back, 1.4)
        for side in (-1, 1):
            self._add_wall(
                bay.after(Pose(side * (width / 2 - 0.07), -ROOM_DEPTH / 2, math.pi / 2)), ROOM_DEPTH
            )
        self.stand("box", back.after(Pose(0, 0.6, 0)), (1.6, 0.7, 0.75), colour=(0.6, 0.45, 0.3))
        self.stand("box", back.after(Pose(0.2, 0.5, 0)), (0.5, 0.05, 0.35), on=0.8, colour=(0.05, 0.05, 0.05))

    def _decorate(self, bay: Pose, width: float) -> None:
        if self.random.random() < 0.75:
            self._hang(bay.after(Pose(self.random.uniform(-0.6, 0.6), 0, 0)), width / 2)
        spot, draw = bay.after(Pose(float(self.random.choice([-1.3, 1.3])), 0.3, 0)), self.random.random()
        if draw < 0.4:
            kind, side = str(self.random.choice(["cylinder", "box"])), self.random.uniform(0.18, 0.3)
            self.stand(
                kind, spot, (side, side, CEILING), colour=some_colour(self.random, 0.5, 0.8), is_pole=True
            )
        elif draw < 0.7:
            self.stand("cylinder", spot, (0.4, 0.4, 0.45), colour=(0.5, 0.25, 0.15))
            self.stand("cylinder", spot, (0.3, 0.3, 0.7), on=0.45, colour=(0.1, 0.45, 0.12))

    def _hang(self, wall: Pose, widest: float) -> None:
        width, height = widest * self.random.uniform(0.6, 1), self.random.uniform(0.6, 1.1)
        texture = self.save(self._notice(width, height))
        self.stand(
            "box", wall.after(Pose(0, THICKNESS / 2, 0)), (width, 0.02, height), on=1.1, texture=texture
        )

    def _notice(self, width: float, height: float) -> np.ndarray:
        return textures.notice(self.random, width, height)
