"""A Bayes filter over kinds of place."""

import math

import numpy as np

CHANGES_PLACE = 0.04  # between two views
FORGETS_SECONDS = 10.0
AVERAGES_SECONDS = 0.4
MISLEADS = 0.02  # the floor under each likelihood: one view cannot overturn a belief, but two can
SAME_VIEW = 0.7  # correlation of thumbnails


class PlaceFilter:
    """Counts views, not frames: frames of one view are averaged, so neither the frame rate nor waiting
    makes the belief surer."""

    def __init__(self, states: int) -> None:
        self._prior = self._belief = np.full(states, 1 / states)
        self._evidence = np.zeros(states)
        self._view: np.ndarray | None = None
        self._stamp = -math.inf

    def update(self, stamp: float, thumbnail: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
        """The first frame after a long gap, or after a step back in time, stands on its own."""
        elapsed = stamp - self._stamp if stamp >= self._stamp else math.inf
        view = (thumbnail - thumbnail.mean()).ravel()
        view /= np.linalg.norm(view) + 1e-9
        kept = math.exp(-elapsed / AVERAGES_SECONDS)
        if self._view is None or view @ self._view < SAME_VIEW:
            self._view, self._prior, kept = view, _spread(self._belief, CHANGES_PLACE), 0.0
        self._stamp, self._evidence = stamp, kept * self._evidence + (1 - kept) * probabilities
        self._prior = _spread(self._prior, 1 - math.exp(-elapsed / FORGETS_SECONDS))
        # The floor lifts only what history favours, so a frame without history stands as it is.
        joint = self._prior * self._evidence + MISLEADS * (self._prior - self._prior.min())
        self._belief = joint / joint.sum()
        return self._belief


def _spread(belief: np.ndarray, share: float) -> np.ndarray:
    return (1 - share) * belief + share / len(belief)
