"""Integrates a view's similarities with those of earlier views, until one location leads by 0.1."""

from typing import NamedTuple

import numpy as np

from placewise_core.geometry import Pose
from sbow_localizer.paper.layout import Layout
from sbow_localizer.tracking.fix import SAME_LOCATION

MARGIN = 0.1
LEAST_SCORE = 0.01  # of the mean, so that no single view rules a keyframe out


class Tally(NamedTuple):
    scores: np.ndarray  # of each keyframe; they sum to 1
    best: int
    lead: float  # the score of its location
    is_decided: bool


def accumulate(
    layout: Layout, before: np.ndarray | None, motion: Pose | None, similarity: np.ndarray
) -> Tally:
    """A view that was not matched has a similarity of 0 throughout."""
    scores = (
        np.ones(len(layout)) if before is None else layout.carry(before, motion) + LEAST_SCORE / len(layout)
    )
    if is_matched := bool(similarity.any()):
        scores *= similarity + LEAST_SCORE * similarity.mean()
    scores /= scores.sum()
    best, others = int(scores.argmax()), scores.copy()
    location = layout.around(best, SAME_LOCATION)
    others[location] = 0
    lead, second = scores[location].sum(), others[layout.around(int(others.argmax()), SAME_LOCATION)].sum()
    return Tally(scores, best, min(float(lead), 1.0), is_matched and bool(lead - second >= MARGIN))
