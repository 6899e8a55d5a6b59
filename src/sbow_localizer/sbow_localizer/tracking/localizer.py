"""Tracks the robot on a map, frame by frame."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import entr

from placewise_core.frames import Frame
from placewise_core.geometry import ORIGIN, Pose, motion_between
from placewise_core.inference.heads import Features
from placewise_core.occupancy import OccupancyGrid
from placewise_core.values import BeliefSummary, Pole, Reason
from sbow_localizer.maps.keyframe_map import KeyframeMap
from sbow_localizer.maps.places import Places
from sbow_localizer.retrieval.candidates import Retriever
from sbow_localizer.settings import SETTINGS, Settings
from sbow_localizer.tracking.continuity import Change, Continuity
from sbow_localizer.tracking.decision import Case, Decision, decide
from sbow_localizer.tracking.estimator import Estimator, Hypotheses
from sbow_localizer.tracking.examination import Examiner
from sbow_localizer.tracking.fix import Estimate, Fix, at_keyframe
from sbow_localizer.tracking.focal_check import FocalCheck
from sbow_localizer.tracking.hypothesis import Hypothesis, Sight
from sbow_localizer.tracking.laser_witness import LaserWitness, Verdict
from sbow_localizer.tracking.pose_search import PoseSearch
from sbow_localizer.tracking.verification import Verifier
from sbow_localizer.tracking.view import View, make_view

ROUTE_AHEAD = 1.8  # metres
END_PLACES = 0.5
SUPPORT_MEMORY = 0.95
NOWHERE = Hypothesis(0, 0, Estimate(ORIGIN, np.eye(3) * 1e4), -math.inf)


class Belief(NamedTuple):
    hypotheses: Hypotheses = ()  # the likeliest first
    odometry: Pose | None = None
    # Over the recent views that resembled the map. In a look-alike area, most of those fit poorly in detail.
    support: float = 0.0
    supported_views: float = 0.0

    def after(self, hypotheses: Hypotheses, odometry: Pose | None) -> "Belief":
        verification = hypotheses[0].verification if hypotheses else None
        if not verification or hypotheses[0].sight != Sight.MATCHED:
            return self._replace(hypotheses=hypotheses, odometry=odometry)
        weight = _on_map(hypotheses) ** 2 + 1e-9
        views = SUPPORT_MEMORY * self.supported_views + weight
        support = self.support + (verification.best_support - self.support) * weight / views
        return Belief(hypotheses, odometry, support, views)


class Localizer:
    def __init__(
        self, keyframe_map: KeyframeMap, settings: Settings | None = None, floor: int | None = None
    ) -> None:
        """With `floor`, the others are not searched."""
        self.keyframes, self._map = keyframe_map.keyframes, keyframe_map
        self._settings = settings = settings or SETTINGS[keyframe_map.preset]
        self._allowed = None if floor is None else self.keyframes.floor_ids == floor
        self._places, self._retriever = Places(self.keyframes, keyframe_map.stations), Retriever(keyframe_map)
        self.focal_check, self._witness = FocalCheck(), LaserWitness(self.keyframes, settings)
        verifier = Verifier(keyframe_map, PoseSearch(keyframe_map, self._places, self.focal_check))
        self._estimator = Estimator(keyframe_map, self._places, settings)
        self._examiner = Examiner(
            keyframe_map, self._places, self._retriever, self._estimator, verifier, self._witness, settings
        )
        self.reset()

    def reset(self) -> None:
        self._continuity = Continuity()
        self._settled = Belief()  # after all views before the current one
        self._latest = Belief()
        self._has_jumped = False  # between those views and the current one
        self._floor: int | None = None  # of the last fix
        self.case: Case | None = None  # of the last frame

    def use_grid(self, grid: OccupancyGrid | None) -> None:
        self._witness.grid = grid

    def problems(self) -> Iterator[tuple[str, str]]:
        if self.focal_check.is_wrong:
            yield "calibration", self.focal_check.warning

    def update(self, frame: Frame, features: Features, poles: Sequence[Pole] = ()) -> Fix:
        view = make_view(frame, features, poles, self._map.projection)
        self.focal_check.follow(frame.camera)
        last = self._latest.hypotheses[0] if self._latest.hypotheses else NOWHERE
        change = self._continuity.follow(view, self._map.masks[last.keyframe])
        if change != Change.SAME:  # otherwise this frame's evidence replaces that of the one before
            self._settled, self._has_jumped = self._latest, change == Change.JUMP
        motion = motion_between(self._settled.odometry, frame.odometry)
        predicted = self._estimator.predict(self._settled.hypotheses, motion, self._has_jumped)
        hypotheses = self._observe(predicted, view, change)
        if (
            change == Change.SAME
            and last.is_held
            and hypotheses
            and self._estimator.are_together(last, hypotheses[0])
        ):
            hypotheses[0] = replace(hypotheses[0], is_held=hypotheses[0].sight != Sight.CONTRADICTED)
        belief = self._settled.after(hypotheses, frame.odometry)
        self.case = case = self._case(predicted, belief, view, change, motion is not None)
        decision = decide(case, self._settings)
        self._latest = belief._replace(hypotheses=self._remembered(hypotheses, decision))
        self._check_focal_length(case, decision)
        if decision.is_localized:
            self._floor = case.leader.floor
        if case.lost_fix:
            self._continuity.settle()
        return self._fix(view, hypotheses, case, decision)

    def _observe(self, predicted: Hypotheses, view: View, change: Change) -> list[Hypothesis]:
        if change == Change.FROZEN:
            return [each.doubted() for each in predicted]
        if view.is_blank:
            return [self._examiner.scanned(each, view) if each.is_held else each for each in predicted]
        expected = self._estimator.expected_keyframes(predicted, view)
        found = self._retriever.find(view.descriptors, view.weights, expected, allowed=self._allowed)
        return self._examiner.examine(self._estimator.weigh(predicted, view, found), view, found)

    def _case(
        self, predicted: Hypotheses, belief: Belief, view: View, change: Change, has_odometry: bool
    ) -> Case:
        hypotheses = belief.hypotheses
        leader, together = hypotheses[0] if hypotheses else NOWHERE, self._estimator.are_together
        total = sum(math.exp(each.odds) for each in hypotheses)
        ours = sum(math.exp(each.odds) for each in hypotheses if together(each, leader))
        held = next((each for each in predicted if each.is_held and each.is_tight), None)
        against = (h for h in hypotheses if h.sight == Sight.CONTRADICTED or h.verdict == Verdict.REFUTES)
        is_lost = held is not None and not any(each.is_held for each in hypotheses)
        solved = leader.verification and leader.verification.solved
        others = (each for each in hypotheses if each.sight == Sight.MATCHED and not together(each, leader))
        return Case(
            leader=leader,
            share=ours / total if total else 0.0,
            on_map=_on_map(hypotheses),
            recent_support=belief.support,
            change=change,
            is_blank=view.is_blank,
            has_odometry=has_odometry and self._estimator.is_metric(leader),
            lost_fix=next(against, held) if is_lost else None,
            challenger=next(
                (each for each in others if each.verdict in (Verdict.AGREES, Verdict.SILENT)), None
            ),
            is_at_route_end=self._is_at_end(leader.keyframe),
            has_floors=len(self.keyframes.floors) > 1,
            last_floor=self._floor,
            has_look_alike=bool(solved) and self._has_look_alike(leader),
            doubts_calibration=self.focal_check.doubts(solved.focal_change if solved else None),
        )

    def _check_focal_length(self, case: Case, decision: Decision) -> None:
        solved = case.leader.verification and case.leader.verification.solved
        is_placed = decision.reason in (
            Reason.MATCHED,
            Reason.CALIBRATION,
            Reason.IMPRECISE,
            Reason.LOOKALIKE,
        )
        if solved and solved.focal_change and is_placed and case.change != Change.SAME:
            self.focal_check.add(solved.focal_change)

    def _remembered(self, hypotheses: Hypotheses, decision: Decision) -> list[Hypothesis]:
        """A fix stays held while dead reckoning follows it, even where it is no longer claimed."""
        if not hypotheses:
            return []
        leader, *others = hypotheses
        if decision.is_localized:
            is_verified = leader.is_verified or decision.is_verified
            return [
                replace(leader, is_held=True, is_verified=is_verified),
                *(replace(h, is_held=False, is_verified=False) for h in others),
            ]
        keeps = leader.sight != Sight.MATCHED or decision.reason == Reason.IMPRECISE
        return [leader if keeps else replace(leader, is_held=False), *others]

    def _is_at_end(self, keyframe: int) -> bool:
        if self.keyframes.can_solve(keyframe):
            return False
        pose, near = self.keyframes.pose(keyframe), self._places.around(keyframe, 64)
        near = near[self._places.distances(keyframe, near) < 4]
        if self.keyframes.floor(keyframe).is_metric:
            ahead = (self.keyframes.poses[near, :2] - pose[:2]) @ [math.cos(pose.yaw), math.sin(pose.yaw)]
            return bool(min(ahead.max(), -ahead.min()) < END_PLACES * self._places.spacing)
        station = self._map.stations[keyframe]
        beyond = [self._places.near_station(keyframe, station + side * 1.5, 1)[0] for side in (-1, 1)]
        return bool(np.abs(self._map.stations[beyond] - station).min() < END_PLACES)

    def _has_look_alike(self, leader: Hypothesis) -> bool:
        assert leader.verification
        least = min(
            self._settings.look_alike_similarity,
            self._settings.look_alike_ratio * leader.verification.similarity,
        )
        return self._examiner.own_similarities(leader.keyframe)[1] >= least

    def _fix(self, view: View, hypotheses: Hypotheses, case: Case, decision: Decision) -> Fix:
        leader, verification = case.leader, case.leader.verification
        offset, can_solve = (
            verification.offset if verification else 0.0,
            self.keyframes.can_solve(leader.keyframe),
        )
        estimate = leader.estimate
        has_own_pose = leader.is_tight or leader.is_verified or (verification and verification.solved)
        if not (self._estimator.is_metric(leader) and has_own_pose):
            estimate = at_keyframe(self.keyframes, leader.keyframe, view.frame, offset, self._places.spacing)
        weights = np.exp([each.odds for each in hypotheses] or [0.0])
        return Fix(
            summary=BeliefSummary(
                localized=decision.is_localized,
                confidence=decision.confidence,
                off_map=decision.off_map,
                match=min(0.3 + 1.2 * verification.best_support, 1.0) if verification else 0.0,
                entropy=float(entr(weights / weights.sum()).sum()),
                deviation=estimate.deviation if can_solve else math.inf,
                route_bearing=self._route_bearing(leader.keyframe, estimate.pose),
                reason=decision.reason.value,
                verified=decision.reason == Reason.MATCHED
                and (decision.is_verified or not self._estimator.is_metric(leader)),
            ),
            keyframe=leader.keyframe,
            estimate=estimate,
            offset_px=offset * view.frame.span,
            places=np.array([each.keyframe for each in hypotheses] or [0]),
            probabilities=weights / weights.sum(),
            matches=verification.matches if verification else np.zeros((0, 4)),
            may_steer=decision.is_verified,
        )

    def _route_bearing(self, keyframe: int, pose: Pose) -> float:
        """To a later keyframe of the same drive; failing that, along the keyframe's own heading."""
        keyframes, origin = self.keyframes, self.keyframes.pose(keyframe)
        later = (
            range(keyframe, min(keyframe + 12, len(keyframes))) if keyframes.floor(keyframe).is_metric else ()
        )
        ahead = (
            other
            for other in map(keyframes.pose, later)
            if ROUTE_AHEAD <= origin.distance_to(other) < 2 * ROUTE_AHEAD
        )
        x, y, _ = pose.motion_to(next(ahead, origin.after(Pose(ROUTE_AHEAD, 0, 0))))
        return math.atan2(y, x)


def _on_map(hypotheses: Hypotheses) -> float:
    total = sum(math.exp(each.odds) for each in hypotheses)
    return total / (1 + total)
