"""Generates a seeded street world for Gazebo. The light changes the parked cars and nothing else."""

import math
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import jinja2
import numpy as np

from placewise_core.geometry import Camera, Pose
from placewise_sim import route, textures

Triple = tuple[float, float, float]
CAMERA = Camera(320, 240, fx=228.0, fy=228.0, cx=160.0, cy=120.0)
FRAME_RATE = 2.0
GROUND_CENTRE, GROUND_SIZE, GROUND_PIXELS = (12.0, 11.0), 70.0, 2048
ROAD_WIDTH = 6.0


@dataclass(frozen=True)
class Light:
    sky: Triple
    ambient: Triple
    sun: Triple
    sun_direction: Triple
    lamps_on: bool
    pixel_noise: float


LIGHTS = {
    "day": Light((0.55, 0.72, 0.95), (0.55, 0.55, 0.6), (0.85, 0.82, 0.75), (0.4, 0.5, -0.8), False, 0.003),
    "dusk": Light(
        (0.36, 0.24, 0.33), (0.22, 0.19, 0.30), (0.55, 0.25, 0.10), (-0.8, -0.5, -0.2), True, 0.012
    ),
}


@dataclass(frozen=True)
class Shape:
    kind: str  # box, cylinder, plane or sphere
    pose: Pose
    height: float  # of its centre
    size: Triple
    colour: Triple = (1.0, 1.0, 1.0)
    texture: Path | None = None
    glow: Path | None = None
    is_lamp: bool = False


@dataclass
class Street:
    folder: Path
    random: np.random.Generator
    shapes: list[Shape] = field(default_factory=list)

    def add_ground(self) -> None:
        ground = textures.grain(self.random, GROUND_PIXELS, GROUND_PIXELS, (75, 125, 90))
        scale = GROUND_PIXELS / GROUND_SIZE
        centre_line = np.array([route.pose_along(s)[:2] for s in np.arange(0, route.LENGTH, 0.25)])
        points = ((centre_line - GROUND_CENTRE) * [scale, -scale] + GROUND_PIXELS / 2).astype(np.int32)
        for width, colour in ((ROAD_WIDTH + 4, (165, 170, 175)), (ROAD_WIDTH, (95, 92, 92))):
            mask = cv2.polylines(
                np.zeros(ground.shape[:2], np.uint8), [points], True, (1,), int(width * scale)
            )
            ground[mask > 0] = textures.grain(self.random, GROUND_PIXELS, GROUND_PIXELS, colour)[mask > 0]
        size = (GROUND_SIZE, GROUND_SIZE, 0.0)
        self.shapes.append(Shape("plane", Pose(*GROUND_CENTRE, 0), 0, size, texture=self._save(ground)))

    def add_buildings(self) -> None:
        """A row outside the route and a block inside it."""
        for start, end in [
            ((-14, -9), (38, -9)),
            ((38, -5), (38, 27)),
            ((38, 31), (-14, 31)),
            ((-14, 27), (-14, -5)),
        ]:
            self._add_row(start, end, depth=6.0)
        for start, end in [((1, 8), (23, 8)), ((23, 14), (1, 14))]:
            self._add_row(start, end, depth=5.9)

    def add_poles_and_trees(self) -> None:
        for side in (-1, 1):
            travel = self.random.uniform(0, 5)
            while travel < route.LENGTH - 3:
                place = route.pose_along(travel, side * self.random.uniform(3.2, 3.8))
                (self._add_lamp, self._add_sign, self._add_tree)[self.random.choice(3, p=[0.45, 0.3, 0.25])](
                    place
                )
                travel += self.random.uniform(4, 13)

    def add_cars(self, random: np.random.Generator) -> None:
        for travel in random.choice(np.arange(6, route.LENGTH - 6, 6), 5, replace=False):
            place, paint = route.pose_along(travel, -2.4), random.uniform(0.05, 0.8, 3).tolist()
            self.shapes += [
                Shape("box", place, 0.55, (3.4, 1.5, 0.6), (paint[0], paint[1], paint[2])),
                Shape("box", place, 1.08, (1.8, 1.35, 0.46), (0.12, 0.16, 0.2)),
                Shape("box", place, 0.13, (2.6, 1.4, 0.26), (0.03, 0.03, 0.03)),
            ]

    def _add_row(self, start: tuple[int, int], end: tuple[int, int], depth: float) -> None:
        yaw, length = math.atan2(end[1] - start[1], end[0] - start[0]), math.dist(start, end)
        widths = self.random.uniform(1, 1.7, round(length / 7.5))
        widths *= length / widths.sum()
        for width, reached in zip(widths, widths.cumsum(), strict=True):
            storeys = int(self.random.integers(2, 5))
            front, height = textures.facade(self.random, width, storeys), storeys * textures.STOREY
            place = Pose(*start, yaw).towards(Pose(*end, yaw), (reached - width / 2) / length)
            size = (width - self.random.choice([0.0, 0.8]), depth - self.random.uniform(0, 1), height)
            self.shapes.append(
                Shape(
                    "box",
                    place,
                    height / 2,
                    size,
                    texture=self._save(front.colour),
                    glow=self._save(front.glow),
                )
            )

    def _add_lamp(self, place: Pose) -> None:
        height = self.random.uniform(3.8, 5.2)
        self.shapes += [
            Shape("cylinder", place, height / 2, (0.14, 0.14, height), (0.16, 0.17, 0.18)),
            Shape("sphere", place, height + 0.15, (0.45, 0.45, 0.4), is_lamp=True),
        ]

    def _add_sign(self, place: Pose) -> None:
        colour = ((0.8, 0.08, 0.08), (0.08, 0.2, 0.75), (0.9, 0.75, 0.1))[self.random.integers(3)]
        self.shapes += [
            Shape("cylinder", place, 1.4, (0.09, 0.09, 2.8), (0.6, 0.6, 0.62)),
            Shape("box", place, 2.7, (0.11, 0.6, 0.6), colour),
        ]

    def _add_tree(self, place: Pose) -> None:
        self.shapes.append(Shape("cylinder", place, 1.4, (0.3, 0.3, 2.8), (0.3, 0.2, 0.12)))
        for dx, dy, up in self.random.normal(0, 0.45, (9, 3)):
            size, green = self.random.uniform(1.0, 1.7), self.random.uniform(0.3, 0.55)
            clump = Pose(place.x + dx, place.y + dy, 0)
            self.shapes.append(Shape("sphere", clump, 3.5 + up, (size, size, size), (0.15, green, 0.12)))

    def _save(self, texture: np.ndarray) -> Path:
        path = self.folder / f"texture_{len(list(self.folder.iterdir()))}.png"
        cv2.imwrite(str(path), texture)
        return path


def write_world(folder: Path, seed: int, light: str, start: Pose) -> Path:
    """Write the world and its textures into an empty folder, with the robot at `start`."""
    street = Street(folder, np.random.default_rng(seed))
    street.add_ground()
    street.add_buildings()
    street.add_poles_and_trees()
    street.add_cars(np.random.default_rng([seed, 1 + list(LIGHTS).index(light)]))
    templates = jinja2.Environment(loader=jinja2.PackageLoader("placewise_sim"), autoescape=True)
    text = templates.get_template("street.sdf.jinja").render(
        shapes=street.shapes,
        light=LIGHTS[light],
        start=start,
        camera=CAMERA,
        field_of_view=2 * CAMERA.bearing(0),
        frame_rate=FRAME_RATE,
    )
    world = folder / "street.sdf"
    world.write_text(text)
    return world
