"""Tracks the robot on a map, frame by frame."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from placewise_core.frames import Frame
from placewise_core.geometry import Pose, motion_between, wrap_angle
from placewise_core.images import is_blank
from placewise_core.inference.heads import COARSE, Features
from placewise_core.values import BeliefSummary, Pole
from sbow_localizer.maps.keyframe_map import KeyframeMap
from sbow_localizer.matching.corners import HEIGHT, WIDTH
from sbow_localizer.matching.grid_match import view_similarity
from sbow_localizer.matching.view import make_view
from sbow_localizer.tracking.belief import Belief
from sbow_localizer.tracking.evidence import Evidence, gather_evidence
from sbow_localizer.tracking.fix import SAME_LOCATION, Estimate, Fix, at_keyframe
from sbow_localizer.tracking.layout import Layout
from sbow_localizer.tracking.metric_pose import solve_pose

SURE = 0.95
SUPPORT_AT_AN_END = 0.6
CONTRADICTING_LANDMARKS, CONTRADICTED_AGREEMENT = 15, 0.3
NEW_VIEW_SIMILARITY = 0.6
STANDSTILL = Pose(0.1, 0.1, math.radians(5))


@dataclass(frozen=True)
class Snapshot:
    belief: Belief
    odometry: Pose | None


class Localizer:
    def __init__(self, keyframe_map: KeyframeMap) -> None:
        self.keyframes, self._map = keyframe_map.keyframes, keyframe_map
        self._layout = Layout(keyframe_map.stations, self.keyframes.is_metric)
        self.reset()

    def reset(self) -> None:
        self._settled: Snapshot | None = None  # after all views before the current one
        self._latest: Snapshot | None = None
        self._first_sight: tuple[np.ndarray, Pose | None] | None = None  # of the current view

    def update(self, frame: Frame, features: Features, poles: Sequence[Pole] = ()) -> Fix:
        """A frame that repeats the current view replaces that view's evidence instead of adding to it."""
        view = make_view(frame, features, poles, self._map.vocabulary, self.keyframes.camera)
        if self._is_new(view.descriptors, frame.odometry):
            self._settled, self._first_sight = self._latest, (view.descriptors, frame.odometry)
        if self._settled:
            prior = self._settled.belief.moved(
                self._layout, motion_between(self._settled.odometry, frame.odometry)
            )
        else:
            prior = Belief.lost(len(self._layout))
        evidence = gather_evidence(self._map, self._layout, view, prior.places)
        estimate, is_contradicted = self._estimate(frame, evidence)
        if is_contradicted:
            evidence = replace(evidence, proof=1.0, agreement=min(evidence.agreement, CONTRADICTED_AGREEMENT))
        belief = Belief(prior.places, 0.0) if is_blank(features[COARSE]) else prior.weighed(evidence)
        self._latest = Snapshot(belief, frame.odometry)

        around = self._layout.around(evidence.place, SAME_LOCATION)
        confidence = min(belief.on_map * float(belief.places[around].sum()), 1.0)
        if evidence.verification.support < SUPPORT_AT_AN_END and self._layout.is_end(evidence.place):
            confidence /= 2  # every spot beyond the end of a drive looks most like its last keyframe
        return Fix(
            summary=BeliefSummary(confidence >= SURE, confidence, 1 - belief.on_map),
            keyframe=evidence.keyframe,
            estimate=estimate,
            offset_px=evidence.verification.offset * float(view.framing.zoom[0]) * frame.width,
            places=self._map.place_starts,
            probabilities=belief.places,
        )

    def _is_new(self, view: np.ndarray, odometry: Pose | None) -> bool:
        if not (self._first_sight and self._latest):
            return True
        if view_similarity(view, self._first_sight[0]) >= NEW_VIEW_SIMILARITY:
            return False
        motion = motion_between(self._first_sight[1], odometry)
        is_standing = motion is not None and bool((np.abs(motion) < STANDSTILL).all())
        # Doubt counts even at a standstill: the robot may have been carried.
        return not is_standing or self._latest.belief.on_map < 0.5

    def _estimate(self, frame: Frame, evidence: Evidence) -> tuple[Estimate, bool]:
        """The pose, and whether the landmarks contradict the match: many were found, but no pose fits."""
        origin, checked = self.keyframes.pose(evidence.keyframe), evidence.verification
        camera = self.keyframes.camera
        rough = at_keyframe(origin, checked.offset, camera or frame.camera, self._layout.spacing)
        if camera is None:
            return rough, False
        turn = wrap_angle(rough.pose.yaw - origin.yaw)
        solved = solve_pose(origin, turn, checked.landmarks, checked.seen, camera.resized(WIDTH, HEIGHT))
        return solved or rough, solved is None and len(checked.seen) >= CONTRADICTING_LANDMARKS
