"""One view against a map of either preset, without history."""

import numpy as np

from placewise_core.inference.heads import PICTURE
from sbow_localizer.maps.building import Sighting
from sbow_localizer.maps.keyframe_map import KeyframeMap
from sbow_localizer.maps.map_file import AnyMap
from sbow_localizer.matching.view import make_view
from sbow_localizer.paper.orb_map import reference_pole
from sbow_localizer.tracking.candidates import find_candidates


def similarities(any_map: AnyMap, sighting: Sighting, count: int) -> np.ndarray:
    """Of each keyframe. It is 0 for those that are not among the best `count` places."""
    frame, features, poles = sighting
    if not isinstance(any_map, KeyframeMap):
        return any_map.similarity(features[PICTURE], reference_pole(frame, poles))
    view = make_view(frame, features, poles, any_map.vocabulary, any_map.keyframes.camera)
    found = find_candidates(any_map, view, np.zeros(0, int), count)
    similarity = np.zeros(len(any_map.keyframes))
    similarity[found.keyframes] = found.similarity.clip(0)
    return similarity
