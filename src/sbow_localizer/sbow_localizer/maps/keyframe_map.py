"""A map of the default or the fast preset."""

from dataclasses import dataclass

import numpy as np

from sbow_localizer.maps.blobs import Blobs
from sbow_localizer.maps.keyframes import Keyframes
from sbow_localizer.matching.inverted_file import InvertedFile
from sbow_localizer.matching.vocabulary import Vocabulary


@dataclass(frozen=True)
class KeyframeMap:
    preset: str
    keyframes: Keyframes
    # A place is a run of keyframes that show the same view; in a metric map, one keyframe.
    place_starts: np.ndarray
    stations: np.ndarray  # the pose of each place; along a route, x counts places
    # For search
    vocabulary: Vocabulary
    index: InvertedFile
    descriptors: np.ndarray  # packed grids
    poles: np.ndarray
    # For verification and the metric pose
    edges: Blobs
    landmarks: np.ndarray  # keyframes x corners x (x, y, inverse depth); NaN where unknown
