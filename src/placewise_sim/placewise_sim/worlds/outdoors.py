"""What the outdoor worlds share: the ground, rows of houses, lamps, signs and trees."""

import math

import cv2
import numpy as np

from placewise_core.geometry import Pose
from placewise_sim.worlds import textures
from placewise_sim.worlds.route import Route
from placewise_sim.worlds.scenery import Scenery, Shape

GROUND_CENTRE, GROUND_SIZE, GROUND_PIXELS = (12.0, 11.0), 70.0, 2048
GRASS, SNOW, SLUSH = (75, 125, 90), (240, 235, 230), (150, 148, 146)
BARK = (0.3, 0.2, 0.12)
Point = tuple[float, float]


class Outdoors(Scenery):
    ROUTE = Route(24.0, 12.0, 5.0)
    BALL = "clump"

    def add_ground(self, *bands: tuple[float, tuple[int, int, int]]) -> None:
        """Bands of a width and a colour along the route, widest first."""
        is_winter = self.condition.is_winter
        ground = textures.grain(self.random, GROUND_PIXELS, GROUND_PIXELS, SNOW if is_winter else GRASS)
        scale = GROUND_PIXELS / GROUND_SIZE
        centre_line = np.array([self.ROUTE.pose_along(s)[:2] for s in np.arange(0, self.ROUTE.length, 0.25)])
        points = ((centre_line - GROUND_CENTRE) * [scale, -scale] + GROUND_PIXELS / 2).astype(np.int32)
        for width, colour in bands:
            mask = cv2.polylines(
                np.zeros(ground.shape[:2], np.uint8), [points], True, (1,), int(width * scale)
            )
            band = textures.grain(self.random, GROUND_PIXELS, GROUND_PIXELS, SLUSH if is_winter else colour)
            ground[mask > 0] = band[mask > 0]
        self.stand(
            "plane", Pose(*GROUND_CENTRE, 0), (GROUND_SIZE, GROUND_SIZE, 0.0), texture=self.save(ground)
        )

    def add_row(self, start: Point, end: Point, depth: float) -> None:
        yaw, length = math.atan2(end[1] - start[1], end[0] - start[0]), math.dist(start, end)
        widths = self.random.uniform(1, 1.7, round(length / 7.5))
        widths *= length / widths.sum()
        for width, reached in zip(widths, widths.cumsum(), strict=True):
            storeys = int(self.random.integers(2, 5))
            front, height = self.facade(width, storeys), storeys * textures.STOREY
            place = Pose(*start, yaw).towards(Pose(*end, yaw), (reached - width / 2) / length)
            size = (width - self.random.choice([0.0, 0.8]), depth - self.random.uniform(0, 1), height)
            self.stand("box", place, size, texture=self.save(front.colour), glow=self.save(front.glow))

    def facade(self, width: float, storeys: int) -> textures.Facade:
        return textures.facade(self.random, width, storeys)

    def add_poles_and_trees(self, aside: tuple[float, float]) -> None:
        for side in (-1, 1):
            travel = self.random.uniform(0, 5)
            while travel < self.ROUTE.length - 3:
                place = self.ROUTE.pose_along(travel, side * self.random.uniform(*aside))
                add = (self.add_lamp, self.add_sign, self.add_tree)[
                    self.random.choice(3, p=[0.45, 0.3, 0.25])
                ]
                add(place)
                travel += self.random.uniform(4, 13)

    def add_lamp(self, place: Pose) -> None:
        height = self.random.uniform(3.8, 5.2)
        self.stand("cylinder", place, (0.14, 0.14, height), colour=(0.16, 0.17, 0.18), is_pole=True)
        self.stand(self.BALL, place, (0.45, 0.45, 0.4), on=height - 0.05, is_lamp=True)

    def add_sign(self, place: Pose) -> None:
        colour = ((0.8, 0.08, 0.08), (0.08, 0.2, 0.75), (0.9, 0.75, 0.1))[self.random.integers(3)]
        self.stand("cylinder", place, (0.09, 0.09, 2.8), colour=(0.6, 0.6, 0.62), is_pole=True)
        self.stand("box", place, (0.11, 0.6, 0.6), on=2.4, colour=colour)

    def add_tree(self, place: Pose) -> None:
        self.stand("cylinder", place, (0.3, 0.3, 2.8), colour=BARK)
        for dx, dy, up in self.random.normal(0, 0.45, (9, 3)):
            size, green = self.random.uniform(1.0, 1.7), self.random.uniform(0.3, 0.55)
            colour = (0.15, green, 0.12)
            if self.condition.is_winter:
                size, colour = size / 2, (green, green * 0.9, green * 0.8)
            clump = Pose(place.x + dx, place.y + dy, 0)
            self.shapes.append(Shape(self.BALL, clump, 3.5 + up, (size, size, size), colour))
