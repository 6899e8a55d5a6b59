"""Lines up the poles of a view with those of keyframes."""

from collections.abc import Sequence

import numpy as np

from placewise_core.frames import Frame
from placewise_core.values import Pole, confident

KEPT_POLES = 6
TOLERANCE = 0.03  # of the width


def pole_positions(poles: Sequence[Pole], frame: Frame) -> np.ndarray:
    """The best poles as fractions of the width, padded with NaN."""
    positions = np.full(KEPT_POLES, np.nan, np.float32)
    best = confident(poles)[:KEPT_POLES]
    positions[: len(best)] = [frame.across(pole) for pole in best]
    return positions


def match_poles(
    view: np.ndarray, keyframes: np.ndarray, offsets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each keyframe: how well the poles agree at its offset, from 0 to 1, and a better offset."""
    residuals = np.nan_to_num(view[:, None] - keyframes[:, None] - offsets[:, None, None], nan=1.0)
    weights = np.exp(-0.5 * (residuals / TOLERANCE) ** 2)
    counts = np.maximum(np.isfinite(view).sum(), np.isfinite(keyframes).sum(axis=1))
    agreement = weights.max(axis=2).sum(axis=1) / (counts + 1)
    return agreement, offsets + (weights * residuals).sum(axis=(1, 2)) / (weights.sum(axis=(1, 2)) + 1)
