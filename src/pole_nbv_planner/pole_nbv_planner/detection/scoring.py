"""Average precision of detected poles."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from placewise_core.errors import PlacewiseError
from placewise_core.values import Pole

TALL = 0.15  # of the image's height: 54 px of 360
NEAR = 0.02  # of its width: 9.6 px of 480


@dataclass(frozen=True)
class ScoredImage:
    detected: list[Pole]
    labelled: np.ndarray  # rows of x, y_top, y_bottom
    width: int
    height: int


def precision_curve(images: Iterable[ScoredImage]) -> tuple[np.ndarray, np.ndarray]:
    """Recall and precision at each right detection. Tall poles must be found; short ones are ignored."""
    verdicts, tall_count = [], 0
    for image in images:
        x, top, bottom = image.labelled.T
        tall = bottom - top >= TALL * image.height - 1e-6
        tall_count += int(tall.sum())
        unclaimed = tall.copy()
        for pole in sorted(image.detected, key=lambda pole: -pole.score):
            distance = np.abs(x - pole.x)
            near = distance <= NEAR * image.width
            if (near & unclaimed).any():
                unclaimed[np.where(unclaimed, distance, np.inf).argmin()] = False
                verdicts.append((pole.score, True))
            elif not (near & ~tall).any():
                verdicts.append((pole.score, False))
    if not tall_count:
        raise PlacewiseError(f"no labelled pole is {TALL:.0%} as tall as its image, so none can be scored")
    right = np.array([is_right for _, is_right in sorted(verdicts, key=lambda v: -v[0])], bool)
    found = np.arange(1, right.sum() + 1)
    return found / tall_count, found / (np.flatnonzero(right) + 1)


def average_precision(images: Iterable[ScoredImage]) -> float:
    recall, precision = precision_curve(images)
    return float(precision @ np.diff(recall, prepend=0))
