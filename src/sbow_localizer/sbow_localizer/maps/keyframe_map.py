"""A map of the default or the fast preset."""

from dataclasses import dataclass

import numpy as np

from sbow_localizer.geometry.corners import decode_edges
from sbow_localizer.maps.blobs import Blobs
from sbow_localizer.maps.keyframes import Keyframes
from sbow_localizer.retrieval.descriptors import Projection
from sbow_localizer.retrieval.shortlist import Shortlist


@dataclass(frozen=True)
class KeyframeMap:
    """docs/map-format.md describes each part."""

    preset: str
    keyframes: Keyframes
    projection: Projection
    shortlist: Shortlist
    # The rest has an entry for each keyframe.
    place_ids: np.ndarray  # a place is a run of keyframes that show the same view; on a metric floor, one
    stations: np.ndarray  # along a route, its position in places
    descriptors: np.ndarray  # packed grids
    masks: np.ndarray  # rows x columns; False where the picture shows what travels with the camera
    appearance: np.ndarray  # the mean of its patches, which shows the light; zeros where unknown
    poles: np.ndarray
    edges: Blobs
    corners: np.ndarray  # corners x (x, y, inverse depth, its deviation); NaN for none

    def corners_of(self, keyframe: int) -> np.ndarray:
        corners = self.corners[keyframe].astype(np.float32)
        return corners[np.isfinite(corners[:, 0])]

    def edges_of(self, keyframe: int) -> np.ndarray:
        return decode_edges(self.edges[keyframe])
