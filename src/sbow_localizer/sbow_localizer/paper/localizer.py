"""Matches only views with a pole, and accumulates evidence until one location leads by 0.1."""

from collections.abc import Sequence

import numpy as np

from placewise_core.frames import Frame
from placewise_core.geometry import Pose, motion_between
from placewise_core.inference.heads import PICTURE, Features
from placewise_core.values import BeliefSummary, Pole
from sbow_localizer.paper.orb_map import OrbMap, orb_features, reference_pole
from sbow_localizer.tracking.fix import SAME_LOCATION, Fix, at_keyframe
from sbow_localizer.tracking.layout import Layout

MARGIN = 0.1
LEAST_SCORE = 0.01  # of the mean, so that no single view rules a keyframe out


class PaperLocalizer:
    """It has no state for being off the map, so it will claim a pose there."""

    def __init__(self, orb_map: OrbMap) -> None:
        self.keyframes, self._map = orb_map.keyframes, orb_map
        self._layout = Layout(self.keyframes.poses, self.keyframes.is_metric)
        self.reset()

    def reset(self) -> None:
        self._scores: np.ndarray | None = None
        self._odometry: Pose | None = None

    def update(self, frame: Frame, features: Features, poles: Sequence[Pole]) -> Fix:
        count = len(self.keyframes)
        scores = np.ones(count)
        if self._scores is not None:
            carried = self._layout.carry(self._scores, motion_between(self._odometry, frame.odometry))
            scores = carried + LEAST_SCORE / count
        pole, similarity = reference_pole(frame, poles), np.zeros(count)
        if np.isfinite(pole):
            words = orb_features(features[PICTURE]).spatial_words(self._map.vocabulary, pole)
            similarity = self._map.index.search(words)
        if similarity.any():
            scores *= similarity + LEAST_SCORE * similarity.mean()
        scores /= scores.sum()
        self._scores, self._odometry = scores, frame.odometry

        best, others = int(scores.argmax()), scores.copy()
        location = self._layout.around(best, SAME_LOCATION)
        others[location] = 0
        lead = float(scores[location].sum())
        second = others[self._layout.around(int(others.argmax()), SAME_LOCATION)].sum()
        offset = float(np.nan_to_num(pole - self._map.poles[best]))
        camera = frame.camera or self.keyframes.camera
        return Fix(
            summary=BeliefSummary(bool(similarity.any() and lead - second >= MARGIN), min(lead, 1.0), 0.0),
            keyframe=best,
            estimate=at_keyframe(self.keyframes.pose(best), offset, camera, self._layout.spacing),
            offset_px=offset * frame.width,
            places=np.arange(count),
            probabilities=scores,
        )
