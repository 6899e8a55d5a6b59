"""One picture and what was known when it was taken."""

import math
from dataclasses import dataclass, field

import numpy as np

from placewise_core.cameras import UNDER_THE_CAMERA, Camera, Mount
from placewise_core.geometry import Pose
from placewise_core.optics import Rectifier, fitted_to_picture, is_steep, rectifier_for
from placewise_core.scans import Scan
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
    scan: Scan | None = field(default=None, compare=False)  # as seen from the base at this frame's stamp
    # For building maps: the camera on the planar `true_pose`, with the height and tilt of the moment.
    true_mount: Mount | None = None
    is_camera_assumed: bool = False  # it has no calibration of its own, and `camera` is the map's

    def __post_init__(self) -> None:
        if self.camera and self.image is not None:
            object.__setattr__(self, "camera", fitted_to_picture(self.camera, self.width, self.height))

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
    def view_camera(self) -> Camera | None:
        """The pinhole camera whose picture the networks see."""
        return rectifier.pinhole if (rectifier := self.rectifier) else self.camera

    @property
    def pinhole(self) -> Camera | None:
        """That camera, if it is level."""
        return None if is_steep(self.mount) else self.view_camera

    def view_on_base(self, mount: Mount | None = None) -> np.ndarray:
        """T_base_view: the 4x4 pose of that camera's optical frame, by this frame's mount or another."""
        on_base = (mount or self.mount or UNDER_THE_CAMERA).matrix(is_optical=True)
        return on_base @ rectifier.turn() if (rectifier := self.rectifier) else on_base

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
