"""One view against a map of either preset, without history."""

import numpy as np

from placewise_core.inference.heads import PICTURE
from sbow_localizer.maps.building import Sighting
from sbow_localizer.maps.keyframe_map import KeyframeMap
from sbow_localizer.maps.map_file import AnyMap
from sbow_localizer.paper.orb_map import reference_pole
from sbow_localizer.retrieval.candidates import Retriever
from sbow_localizer.tracking.view import make_view


def similarities(any_map: AnyMap, sighting: Sighting, count: int) -> np.ndarray:
    """Of each keyframe, beyond that of the least of the best `count` places. It is 0 for the others."""
    frame, features, poles = sighting
    if not isinstance(any_map, KeyframeMap):
        return any_map.similarity(features[PICTURE], reference_pole(frame, poles))
    view = make_view(frame, features, poles, any_map.projection)
    found = Retriever(any_map).find(view.descriptors, view.weights, count=count)
    similarity = np.zeros(len(any_map.keyframes))
    similarity[found.keyframes] = found.similarity - found.similarity.min() + 1e-3
    return similarity
