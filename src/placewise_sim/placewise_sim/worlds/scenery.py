"""The shapes that a world is made of."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from placewise_core.geometry import Pose
from placewise_core.images import encode_png
from placewise_sim.worlds.conditions import CONDITIONS, Triple
from placewise_sim.worlds.route import Route

ROBOT_RADIUS, ROBOT_HEIGHT = 0.25, 1.3
CLEARED_HEIGHT = 0.03


@dataclass(frozen=True)
class Shape:
    kind: str  # box, cylinder, plane, sphere, or clump: a sphere of few faces, which renders faster
    pose: Pose
    height: float  # of its centre
    size: Triple
    colour: Triple = (1.0, 1.0, 1.0)
    texture: Path | None = None
    glow: Path | None = None
    is_lamp: bool = False
    is_pole: bool = False

    @property
    def is_obstacle(self) -> bool:
        return (
            self.height - self.size[2] / 2 < ROBOT_HEIGHT and self.height + self.size[2] / 2 > CLEARED_HEIGHT
        )

    def distance_to(self, pose: Pose) -> float:
        """Seen from above; 0 or less inside."""
        x, y, _ = self.pose.motion_to(pose)
        if self.kind == "box":
            return math.hypot(max(abs(x) - self.size[0] / 2, 0), max(abs(y) - self.size[1] / 2, 0))
        return math.hypot(x, y) - self.size[0] / 2


class Scenery:
    """`random` makes what stays, the same under every condition. `passing` makes what comes and goes."""

    ROUTE: ClassVar[Route]
    SHADOWS: ClassVar[bool] = False

    def __init__(self, folder: Path, seed: int, condition: str) -> None:
        """Textures are written into the folder, which must be empty."""
        self.folder, self.condition = folder, CONDITIONS[condition]
        self.random = np.random.default_rng(seed)
        self.passing = np.random.default_rng([seed, 1 + list(CONDITIONS).index(condition)])
        self.shapes: list[Shape] = []
        self.build()
        self._obstacles = [shape for shape in self.shapes if shape.is_obstacle]

    def build(self) -> None:
        raise NotImplementedError

    def clearance(self, pose: Pose) -> float:
        """The distance to the nearest thing that a robot could hit."""
        return min(shape.distance_to(pose) for shape in self._obstacles)

    def free_pose(self, random: np.random.Generator, turn: float, within: float | None = None) -> Pose:
        """Uniform over the free space within 1 m of the route, or of its first metres, and turned from it."""
        while True:
            place = self.ROUTE.pose_along(
                random.uniform(0, within or self.ROUTE.length), random.uniform(-1, 1)
            )
            if self.clearance(place) > ROBOT_RADIUS + 0.1:
                return place.after(Pose(0, 0, turn))

    def stand(self, kind: str, pose: Pose, size: Triple, on: float = 0.0, **looks: Any) -> None:
        """Add a shape whose underside is at the height `on`."""
        self.shapes.append(Shape(kind, pose, on + size[2] / 2, size, **looks))

    def save(self, texture: np.ndarray) -> Path:
        path = self.folder / f"texture_{len(list(self.folder.iterdir()))}.png"
        path.write_bytes(encode_png(texture))
        return path


def some_colour(random: np.random.Generator, low: float = 0.05, high: float = 0.8) -> Triple:
    red, green, blue = random.uniform(low, high, 3).tolist()
    return red, green, blue
