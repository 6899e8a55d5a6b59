"""Finds what travels with the camera, such as the robot's own body or its load.

It looks the same, in the same part of the picture, from places that otherwise differ.
"""

from collections.abc import Callable
from functools import lru_cache

import cv2
import numpy as np

from placewise_core.inference.identity import GRID_COLUMNS, GRID_ROWS
from sbow_localizer.retrieval.descriptors import unit, unpack

PLACES_AWAY = (3, 6, 12, 24)
SAME_DESCRIPTOR, SAME_EDGES = 0.65, 0.75
SAME_VIEW_SHARE = 0.7  # of the patches; such a keyframe may show the same place
LEAST_WITNESSES = 3
SAMPLES = 10  # along each side of a patch


def scene_masks(packed: np.ndarray, edges: Callable[[int], np.ndarray], place_ids: np.ndarray) -> np.ndarray:
    """For each keyframe of one drive: which of its patches show the scene."""
    starts = np.flatnonzero(np.diff(place_ids, prepend=-1))

    @lru_cache(4 * PLACES_AWAY[-1])
    def patches(place: int) -> tuple[np.ndarray, np.ndarray]:
        small = cv2.resize(edges(starts[place]), (SAMPLES * GRID_COLUMNS, SAMPLES * GRID_ROWS)).astype(
            np.float32
        )
        cells = (
            small.reshape(GRID_ROWS, SAMPLES, GRID_COLUMNS, SAMPLES)
            .swapaxes(1, 2)
            .reshape(GRID_ROWS, GRID_COLUMNS, -1)
        )
        return unit(unpack(packed[starts[place]])[0]), unit(cells - cells.mean(axis=2, keepdims=True))

    def same_patches(place: int, other: int) -> np.ndarray:
        descriptors, cells = (
            np.einsum("rcd,rcd->rc", *pair) for pair in zip(patches(place), patches(other), strict=True)
        )
        return (descriptors > SAME_DESCRIPTOR) | (cells > SAME_EDGES)

    masks = np.ones((len(starts), GRID_ROWS, GRID_COLUMNS), bool)
    for place in range(len(starts)):
        for side in (-1, 1):  # a load may have been picked up or put down nearby
            others = [place + side * away for away in PLACES_AWAY if 0 <= place + side * away < len(starts)]
            compared = (same_patches(place, other) for other in others)
            witnesses = [same for same in compared if same.mean() < SAME_VIEW_SHARE]
            if len(witnesses) >= LEAST_WITNESSES:
                masks[place] &= np.sum(witnesses, axis=0) < LEAST_WITNESSES
    return masks[place_ids - place_ids[0]]
