"""Tracks the robot on a map, frame by frame."""

import math
from dataclasses import dataclass

import numpy as np

from placewise_core.frames import Frame
from placewise_core.geometry import Pose, wrap_angle
from placewise_core.images import is_blank
from placewise_core.inference.heads import LOCAL_FEATURES, Features
from placewise_core.values import BeliefSummary
from sbow_localizer.belief import Belief
from sbow_localizer.evidence import Evidence, gather_evidence
from sbow_localizer.grid_match import view_similarity
from sbow_localizer.keyframe_map import KeyframeMap
from sbow_localizer.layout import Layout, likeliest

SURE = 0.95
SAME_LOCATION = 2.5  # spacings: neighbouring keyframes back each other up rather than compete
EXPECTED_PLACES = 8
NEW_VIEW_SIMILARITY = 0.6
STANDSTILL = Pose(0.1, 0.1, math.radians(5))
# The localizer does not see how far beside the mapped track it is.
POSITION_DEVIATION = 0.75
YAW_DEVIATION, UNCALIBRATED_YAW_DEVIATION = math.radians(6), math.radians(20)


@dataclass(frozen=True)
class Fix:
    """The best candidate. Trust it only if `summary.localized`."""

    summary: BeliefSummary
    keyframe: int
    pose: Pose
    deviation: Pose
    offset_px: float
    belief: Belief

    @property
    def state(self) -> str:
        return "localized" if self.summary.localized else "searching"


@dataclass(frozen=True)
class Snapshot:
    belief: Belief
    odometry: Pose | None


class Localizer:
    def __init__(self, keyframe_map: KeyframeMap) -> None:
        self.map = keyframe_map
        self._layout = Layout(keyframe_map)
        self.reset()

    def reset(self) -> None:
        self._settled: Snapshot | None = None  # after all views before the current one
        self._latest: Snapshot | None = None
        self._first_sight: tuple[np.ndarray, Pose | None] | None = None  # of the current view

    def update(self, frame: Frame, features: Features) -> Fix:
        """A frame that repeats the current view replaces that view's evidence instead of adding to it."""
        view = self.map.vocabulary.describe(features[LOCAL_FEATURES])
        if self._is_new(view, frame.odometry):
            self._settled, self._first_sight = self._latest, (view, frame.odometry)
        if self._settled:
            prior = self._settled.belief.moved(self._layout, _motion(self._settled.odometry, frame.odometry))
        else:
            prior = Belief.lost(len(self._layout))
        evidence = gather_evidence(self.map, self._layout, view, likeliest(prior.places, EXPECTED_PLACES))
        belief = Belief(prior.places, 0.0) if is_blank(frame.image) else prior.weighed(evidence.likelihoods)
        self._latest = Snapshot(belief, frame.odometry)
        return self._best_candidate(frame, belief, evidence)

    def _is_new(self, view: np.ndarray, odometry: Pose | None) -> bool:
        if not (self._first_sight and self._latest):
            return True
        if view_similarity(view, self._first_sight[0]) >= NEW_VIEW_SIMILARITY:
            return False
        motion = _motion(self._first_sight[1], odometry)
        is_standing = motion is not None and bool((np.abs(motion) < STANDSTILL).all())
        # Doubt counts even at a standstill: the robot may have been carried.
        return not is_standing or self._latest.belief.on_map < 0.5

    def _best_candidate(self, frame: Frame, belief: Belief, evidence: Evidence) -> Fix:
        best = belief.places[evidence.places].argmax()
        keyframe, offset = int(evidence.keyframes[best]), float(evidence.offsets[best])
        around = self._layout.around(evidence.places[best], SAME_LOCATION)
        confidence = min(belief.on_map * float(belief.places[around].sum()), 1.0)
        x, y, yaw = self.map.pose(keyframe)
        if camera := frame.camera or self.map.camera:
            yaw = wrap_angle(yaw + camera.bearing(0.5 - offset / 2) - camera.bearing(0.5 + offset / 2))
        sideways = max(POSITION_DEVIATION, self._layout.spacing)
        return Fix(
            summary=BeliefSummary(confidence >= SURE, confidence, 1 - belief.on_map),
            keyframe=keyframe,
            pose=Pose(x, y, yaw),
            deviation=Pose(sideways, sideways, YAW_DEVIATION if camera else UNCALIBRATED_YAW_DEVIATION),
            offset_px=offset * frame.width,
            belief=belief,
        )


def _motion(start: Pose | None, end: Pose | None) -> Pose | None:
    return start.motion_to(end) if start and end else None
