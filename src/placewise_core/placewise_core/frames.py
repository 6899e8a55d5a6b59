"""One picture and what was known when it was taken."""

import math
from dataclasses import dataclass

import numpy as np

from placewise_core.cameras import Camera, Mount
from placewise_core.geometry import Pose
from placewise_core.optics import Rectifier, is_steep, rectifier_for
from placewise_core.values import Pole


@dataclass(frozen=True)
class Frame:
    name: str
    stamp: float  # seconds
    image: np.ndarray  # height x width x 3, 8-bit BGR
    odometry: Pose | None = None
    camera: Camera | None = None
    true_pose: Pose | None = None  # for building maps and for scoring, never for localizing
    mount: Mount | None = None
    true_room: str | None = None  # for scoring
    source_size: tuple[int, int] | None = None  # width and height, if the image was decoded smaller

    @property
    def width(self) -> int:
        return self.source_size[0] if self.source_size else int(self.image.shape[1])

    @property
    def height(self) -> int:
        return self.source_size[1] if self.source_size else int(self.image.shape[0])

    @property
    def rectifier(self) -> Rectifier | None:
        return rectifier_for(self.camera, self.mount)

    @property
    def pinhole(self) -> Camera | None:
        """The level camera whose picture the networks see."""
        if rectifier := self.rectifier:
            return rectifier.pinhole
        return None if is_steep(self.mount) else self.camera

    @property
    def span(self) -> float:
        """The width of the networks' picture in pixels of the source, at its centre."""
        if not (rectifier := self.rectifier):
            return self.width
        return self.width * rectifier.source.resized(1, 1).fx / rectifier.pinhole.resized(1, 1).fx

    def across(self, pole: Pole) -> float:
        """Where a pole lies in the networks' picture, as a fraction of its width."""
        if (rectifier := self.rectifier) and math.isfinite(pole.bearing):
            return rectifier.pinhole.across(pole.bearing)
        return pole.x / self.width
