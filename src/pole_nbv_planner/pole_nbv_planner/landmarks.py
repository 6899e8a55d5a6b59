"""The four-element landmark vector of Tanaka (2021), section III-B."""

from collections.abc import Iterable

import numpy as np

from placewise_core.values import Pole

RANGES = 4
LEVELS = 4


def landmark_vector(poles: Iterable[Pole], width: int) -> np.ndarray:
    """The best score in each quarter of the image, left to right, quantized to LEVELS values in 0..1."""
    best = np.zeros(RANGES, np.float32)
    for pole in poles:
        quarter = min(int(pole.x * RANGES / width), RANGES - 1)
        best[quarter] = max(best[quarter], pole.score)
    return np.round(best * (LEVELS - 1)) / (LEVELS - 1)
