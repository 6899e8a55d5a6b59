"""One picture and what was known when it was taken."""

import math
from dataclasses import dataclass

import numpy as np

from placewise_core.geometry import Camera, Pose


@dataclass(frozen=True)
class Frame:
    name: str
    stamp: float  # seconds
    image: np.ndarray  # height x width x 3, 8-bit BGR
    odometry: Pose | None = None
    camera: Camera | None = None
    true_pose: Pose | None = None  # for building maps and for scoring, never for localizing

    @property
    def width(self) -> int:
        return int(self.image.shape[1])

    @property
    def height(self) -> int:
        return int(self.image.shape[0])

    def bearing(self, x: float) -> float:
        """Radians to the left of the optical axis at a pixel column; NaN without a calibration."""
        return self.camera.bearing(x / self.width) if self.camera else math.nan
