"""The views of a picture that training sees. Each is fixed by the picture's content and the view's number."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from placewise_core.augment import ViewRange, degrade, warp
from placewise_core.decoding import read_image
from placewise_core.images import network_input

VIEWS_VERSION = 1  # cached features are only valid for the views that they were computed on
# Closer, lower and less level than a photographer.
ROBOT_FRAMING = ViewRange(sides=(0.45, 0.9), stretch=1.4, roll=0.15, keystone=(-0.1, 0.25))
LONGEST_BLUR = 0.04
WALL = -1
CLOSE_UP = ViewRange(sides=(0.04, 0.2), stretch=2.0, roll=0.3)


@dataclass(frozen=True)
class View:
    path: Path
    digest: str  # of the file
    number: int  # 0 is the picture as it is, and WALL a bare wall made from it

    def render(self, with_faults: bool = True) -> np.ndarray:
        picture = network_input(read_image(self.path))
        if self.number == 0:
            return picture
        random = np.random.default_rng([int(self.digest, 16), abs(self.number)])
        picture = (
            bare_wall(picture, random) if self.number == WALL else warp(picture, ROBOT_FRAMING.draw(random))
        )
        return degrade(picture, random, LONGEST_BLUR) if with_faults else picture


def bare_wall(picture: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The plainest of some close-ups, with the grain of plaster and perhaps a corner or a skirting board."""
    wall = min(
        (warp(picture, CLOSE_UP.draw(random)) for _ in range(6)), key=lambda view: view[::8, ::8].std()
    )
    height, width = wall.shape[:2]
    grain = random.normal(1, random.uniform(0, 0.05), random.integers(8, height) * np.array([1, 1]))
    shade: np.ndarray = cv2.resize(grain, (width, height), interpolation=cv2.INTER_CUBIC)
    if random.random() < 0.3:
        shade[:, random.integers(width) :] *= random.uniform(0.7, 1.2)
    if random.random() < 0.3:
        shade[random.integers(height // 2, height) :] *= random.uniform(0.4, 1.2)
    return (wall * shade[..., None]).clip(0, 255).astype(np.uint8)
