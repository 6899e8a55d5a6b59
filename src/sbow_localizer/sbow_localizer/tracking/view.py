"""A frame as the localizer compares it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from placewise_core.cameras import lifted
from placewise_core.frames import Frame
from placewise_core.geometry import Pose
from placewise_core.images import is_blank
from placewise_core.inference.heads import COARSE, LOCAL_FEATURES, PICTURE, Features
from placewise_core.values import Pole
from sbow_localizer.geometry.corners import edge_map, grey_picture, is_bare
from sbow_localizer.retrieval.descriptors import Projection, appearance_of, texture
from sbow_localizer.retrieval.pole_match import pole_positions


@dataclass(frozen=True)
class View:
    frame: Frame
    descriptors: np.ndarray
    weights: np.ndarray  # of each patch, by its texture
    appearance: np.ndarray
    grey: np.ndarray
    edges: np.ndarray
    poles: np.ndarray
    on_base: np.ndarray  # T_base_view
    is_blank: bool  # a covered lens or a bare wall, which says nothing of the place

    def camera_at(self, base: Pose, mapped: np.ndarray) -> np.ndarray:
        """At the height of a mapped camera, since drives need not agree on where the floor lies."""
        camera = lifted(base) @ self.on_base
        camera[2, 3] = mapped[2, 3]
        return camera


def make_view(frame: Frame, features: Features, poles: Sequence[Pole], projection: Projection) -> View:
    grey = grey_picture(features[PICTURE])
    return View(
        frame=frame,
        descriptors=projection.describe(features[LOCAL_FEATURES]),
        weights=texture(grey),
        appearance=appearance_of(features[LOCAL_FEATURES]),
        grey=grey,
        edges=edge_map(grey),
        poles=pole_positions(poles, frame),
        on_base=frame.view_on_base(),
        is_blank=is_blank(features[COARSE]) or is_bare(grey),
    )
