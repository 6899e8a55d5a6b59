"""Picks the best few of many scores."""

import numpy as np

BLOCK = 64


def likeliest(values: np.ndarray, count: int) -> np.ndarray:
    """The indices of the largest values, in no order."""
    if len(values) > 4 * BLOCK * count:  # they lie in the blocks with the largest maxima
        blocks = likeliest(np.maximum.reduceat(values, np.arange(0, len(values), BLOCK)), count)
        members = (BLOCK * blocks[:, None] + np.arange(BLOCK)).ravel()
        members = members[members < len(values)]
        return members[likeliest(values[members], count)]
    return np.argpartition(values, -count)[-count:] if count < len(values) else np.arange(len(values))
