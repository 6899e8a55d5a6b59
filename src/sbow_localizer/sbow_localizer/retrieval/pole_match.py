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


def refined_by_poles(offset: float, view: np.ndarray, keyframe: np.ndarray) -> float:
    """The offset, moved towards that at which their poles line up."""
    residuals = np.nan_to_num(view[:, None] - keyframe - offset, nan=1.0)
    weights = np.exp(-0.5 * (residuals / TOLERANCE) ** 2)
    return offset + float((weights * residuals).sum() / (weights.sum() + 1))
