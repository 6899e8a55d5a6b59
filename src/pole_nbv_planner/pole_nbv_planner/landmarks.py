"""The four-element landmark vector of Tanaka (2021), section III-B."""

import numpy as np

RANGES = 4
LEVELS = 4


def quantize(activations: np.ndarray) -> np.ndarray:
    """VectorQuantize: each quarter's chance of holding a pole, rounded to one of LEVELS values in 0..1."""
    return (np.round(activations * (LEVELS - 1)) / (LEVELS - 1)).astype(np.float32)
