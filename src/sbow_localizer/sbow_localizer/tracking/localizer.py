"""Tracks the robot on a map, frame by frame."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import entr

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
from sbow_localizer.tracking.streak import Streak, continued

SURE = 0.95
LEAST_SUPPORT = 0.2
SUPPORT_AT_AN_END = 0.6
CONTRADICTING_LANDMARKS, CONTRADICTED_AGREEMENT = 15, 0.3
NEW_VIEW_SIMILARITY = 0.6
ROUTE_AHEAD = 1.8  # metres
STANDSTILL = Pose(0.1, 0.1, math.radians(5))


@dataclass(frozen=True)
class Snapshot:
    belief: Belief
    odometry: Pose | None


class Localizer:
    def __init__(self, keyframe_map: KeyframeMap) -> None:
        self.keyframes, self._map = keyframe_map.keyframes, keyframe_map
        self._layout = Layout(keyframe_map.stations, self.keyframes.is_metric)
        self._can_refine = self.keyframes.is_metric and self.keyframes.camera is not None
        self.reset()

    def reset(self) -> None:
        self._settled: Snapshot | None = None  # after all views before the current one
        self._latest: Snapshot | None = None
        self._streak: Streak | None = None
        self._first_sight: tuple[np.ndarray, Pose | None] | None = None  # of the current view

    def update(self, frame: Frame, features: Features, poles: Sequence[Pole] = ()) -> Fix:
        """A frame that repeats the current view replaces that view's evidence instead of adding to it."""
        # The belief is about the mapping robot's base, and the result about this robot's.
        mapped_base = self.keyframes.mapped_base(frame)
        odometry = frame.odometry and frame.odometry.after(mapped_base)
        view = make_view(frame, features, poles, self._map.vocabulary, self.keyframes.camera)
        if self._is_new(view.descriptors, odometry):
            self._settled, self._first_sight = self._latest, (view.descriptors, odometry)
        if self._settled:
            prior = self._settled.belief.moved(self._layout, motion_between(self._settled.odometry, odometry))
        else:
            prior = Belief.lost(len(self._layout))
        evidence = gather_evidence(self._map, self._layout, view, prior.places)
        estimate, is_contradicted = self._estimate(frame, evidence)
        streak = self._streak = continued(self._streak, estimate, frame.odometry)
        if streak and frame.odometry:
            evidence = replace(evidence, proof=evidence.proof * streak.proof(estimate.pose, frame.odometry))
        if is_unconfirmed := self._is_unconfirmed(evidence):
            evidence = replace(evidence, proof=1.0, agreement=min(evidence.agreement, 1.0))
        if is_contradicted:
            evidence = replace(evidence, proof=1.0, agreement=min(evidence.agreement, CONTRADICTED_AGREEMENT))
        belief = Belief(prior.places, 0.0) if is_blank(features[COARSE]) else prior.weighed(evidence)
        self._latest = Snapshot(belief, odometry)

        around = self._layout.around(evidence.place, SAME_LOCATION)
        confidence = min(belief.on_map * float(belief.places[around].sum()), 1.0)
        # Every spot beyond the end of a drive looks most like its last keyframe.
        is_at_end = evidence.verification.support < SUPPORT_AT_AN_END and self._layout.is_end(evidence.place)
        if is_at_end or is_unconfirmed or is_contradicted:
            confidence /= 2
        return Fix(
            summary=BeliefSummary(
                localized=confidence >= SURE,
                confidence=confidence,
                off_map=1 - belief.on_map,
                match=evidence.match,
                entropy=float(entr(belief.places).sum()),
                deviation=estimate.deviation if self._can_refine else math.inf,
                route_bearing=self._route_bearing(evidence.keyframe, estimate.pose),
            ),
            keyframe=evidence.keyframe,
            estimate=estimate,
            offset_px=evidence.verification.offset * float(view.framing.zoom[0]) * frame.span,
            places=self._map.place_starts,
            probabilities=belief.places,
        )

    def _route_bearing(self, keyframe: int, pose: Pose) -> float:
        """To a later keyframe of the same drive; failing that, along the keyframe's own heading."""
        keyframes, origin = self.keyframes, self.keyframes.pose(keyframe)
        later = (
            keyframes.pose(n)
            for n in range(keyframe, min(keyframe + 12, len(keyframes)))
            if keyframes.is_metric
        )
        ahead = (other for other in later if ROUTE_AHEAD <= origin.distance_to(other) < 2 * ROUTE_AHEAD)
        x, y, _ = pose.motion_to(next(ahead, origin.after(Pose(ROUTE_AHEAD, 0, 0))))
        return math.atan2(y, x)

    def _is_unconfirmed(self, evidence: Evidence) -> bool:
        """The keyframe has landmarks, and the view hardly any of them. One bare wall resembles another."""
        depths = self._map.landmarks[evidence.keyframe, :, 2]
        return bool(evidence.verification.support < LEAST_SUPPORT and np.isfinite(depths).any())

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
        origin, checked = self.keyframes.camera_pose(evidence.keyframe), evidence.verification
        camera, to_base = self.keyframes.camera, self.keyframes.camera_to_base(frame)
        rough = at_keyframe(origin, checked.offset, camera or frame.pinhole, self._layout.spacing)
        if camera is None:
            return rough.after(to_base), False
        turn = wrap_angle(rough.pose.yaw - origin.yaw)
        solved = solve_pose(origin, turn, checked.landmarks, checked.seen, camera.resized(WIDTH, HEIGHT))
        return (solved or rough).after(to_base), solved is None and len(
            checked.seen
        ) >= CONTRADICTING_LANDMARKS
