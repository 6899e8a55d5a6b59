"""The one decision: whether to claim the leading hypothesis, and the reason either way."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from placewise_core.values import Reason
from sbow_localizer.settings import Cues, Settings
from sbow_localizer.tracking.continuity import Change
from sbow_localizer.tracking.hypothesis import Hypothesis, Sight
from sbow_localizer.tracking.laser_witness import Verdict

UNSURE = 0.9  # the most confidence of a frame that is not localized


class Case(NamedTuple):
    """All that the decision goes by."""

    leader: Hypothesis
    share: float  # of the probability on the map that lies with the leader
    on_map: float
    recent_support: float
    change: Change
    is_blank: bool
    has_odometry: bool
    lost_fix: Hypothesis | None  # that this frame has contradicted or refuted
    challenger: Hypothesis | None  # another place, where this view has a solved pose
    is_at_route_end: bool
    has_floors: bool  # more than one
    last_floor: int | None  # of the last fix
    has_look_alike: bool
    doubts_calibration: bool


class Decision(NamedTuple):
    reason: Reason
    confidence: float
    off_map: float
    is_verified: bool = False

    @property
    def is_localized(self) -> bool:
        return self.reason in (Reason.MATCHED, Reason.ODOMETRY)


def decide(case: Case, settings: Settings) -> Decision:
    leader = case.leader
    is_matched = leader.sight == Sight.MATCHED and not case.is_blank
    reason = _obstacle(case) or (_judge(case, settings) if is_matched else _bridge(case, settings))
    on_map = math.prod(identity(leader, case.recent_support, settings)) * (1 if is_matched else case.on_map)
    if reason not in (Reason.MATCHED, Reason.ODOMETRY):
        return Decision(reason, min(on_map * case.share, UNSURE), 1 - on_map)
    confidence = max(on_map * case.share, settings.least_confidence)
    is_verified = _is_verified(case, settings) if is_matched else leader.is_verified
    return Decision(reason, confidence, 1 - max(on_map, confidence), is_verified)


def cues_of(hypothesis: Hypothesis, recent_support: float, settings: Settings) -> Cues:
    evidence = hypothesis.evidence
    assert evidence
    return Cues(
        bias=1.0,
        streak=math.sqrt(hypothesis.streak),
        log_support=evidence.log_support,
        recent_support=min(recent_support, math.exp(evidence.log_support) + settings.support_margin),
        resemblance=math.exp(evidence.log_resemblance),
        capped_resemblance=min(math.exp(evidence.log_resemblance), 1.0),
        same_light=evidence.same_light,
        solved=evidence.solved,
        apart=evidence.apart,
        agreed=min(hypothesis.agreed_metres, 3.0),
        scan={Verdict.AGREES: 1.0, Verdict.DOUBTS: -1.0}.get(hypothesis.verdict, 0.0),
    )


def answers(cues: np.ndarray, weights: np.ndarray, bonus: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
    """For rows of cues, the probabilities of being no chance resemblance, and no look-alike."""
    place, other_light, same_detail = expit(weights @ cues.T + bonus)
    return place, 1 - (1 - other_light) * (1 - same_detail)


def identity(
    hypothesis: Hypothesis, recent_support: float, settings: Settings, bonus: float = 0.0
) -> tuple[float, float]:
    if not hypothesis.evidence:
        return 0.0, 1.0
    cues = np.array(cues_of(hypothesis, recent_support, settings))
    is_place, is_no_twin = answers(cues, np.array(settings.weights), bonus)
    return float(is_place), float(is_no_twin)


def _obstacle(case: Case) -> Reason | None:
    """What ends a fix at once."""
    if case.change == Change.FROZEN:
        return Reason.FROZEN
    for hypothesis in filter(None, (case.lost_fix, case.leader)):
        if hypothesis.verdict == Verdict.REFUTES:
            return Reason.REFUTED
    return Reason.CONTRADICTED if case.lost_fix and case.change != Change.JUMP else None


def _judge(case: Case, settings: Settings) -> Reason:
    """For a view that matches the leader."""
    bonus = settings.held_odds * case.leader.is_held
    is_place, is_no_twin = identity(case.leader, case.recent_support, settings, bonus)
    doubts = {Reason.UNMAPPED: is_place, Reason.AMBIGUOUS: case.share, Reason.LOOKALIKE: is_no_twin}
    if math.prod(doubts.values()) >= settings.least_confidence:
        return _flaw_of_pose(case, settings) or Reason.MATCHED
    return Reason.CARRIED if case.change == Change.JUMP else min(doubts, key=doubts.__getitem__)


def _bridge(case: Case, settings: Settings) -> Reason:
    """For a view that says nothing of the leader."""
    leader, estimate = case.leader, case.leader.estimate
    if leader.sight == Sight.CONTRADICTED and leader.is_verified:
        return Reason.CONTRADICTED
    if leader.verdict == Verdict.DOUBTS and leader.is_held:
        return Reason.REFUTED
    if not (leader.is_held and case.has_odometry and case.share >= settings.least_confidence):
        if case.is_blank:
            return Reason.BLANK
        return Reason.CARRIED if case.change == Change.JUMP else Reason.UNMAPPED
    if (
        case.challenger
        and min(identity(case.challenger, case.recent_support, settings)) > settings.least_confidence
    ):
        return Reason.AMBIGUOUS
    is_precise = (
        estimate.deviation <= settings.bridged_deviation
        and estimate.yaw_deviation <= settings.bridged_yaw_deviation
    )
    return Reason.ODOMETRY if is_precise else Reason.DRIFTED


def _flaw_of_pose(case: Case, settings: Settings) -> Reason | None:
    """The place is sure, but a pose may not be."""
    verification, estimate = case.leader.verification, case.leader.estimate
    assert verification
    if not verification.can_solve:
        return _flaw_of_place(case, verification.support, settings)
    if case.leader.verdict == Verdict.DOUBTS and not case.leader.is_verified:
        return Reason.REFUTED
    if case.doubts_calibration:
        return Reason.CALIBRATION
    is_precise = (
        estimate.deviation <= settings.widest_deviation
        and estimate.yaw_deviation <= settings.widest_yaw_deviation
    )
    return None if is_precise else Reason.IMPRECISE


def _flaw_of_place(case: Case, support: float, settings: Settings) -> Reason | None:
    """Where no pose can be solved. Every spot beyond the end of a route looks most like its last keyframe."""
    if (case.is_at_route_end and support < settings.end_support) or case.leader.gain <= settings.least_odds:
        return Reason.UNMAPPED
    if not case.has_floors or case.leader.floor == case.last_floor or support >= settings.floor_support:
        return None
    needed = settings.floor_streak if case.last_floor is None else settings.floor_change_streak
    return Reason.AMBIGUOUS if case.leader.streak < needed else None


def _is_verified(case: Case, settings: Settings) -> bool:
    """Whether the fix may steer a robot. Look-alikes give solved poses too, and scans that roughly fit."""
    leader = case.leader
    is_no_look_alike = (
        leader.is_verified or leader.agreed_metres >= settings.agreed_metres or not case.has_look_alike
    )
    if leader.verdict == Verdict.AGREES:
        return is_no_look_alike or leader.scan_share >= settings.convincing_share
    is_solved = leader.verification is not None and leader.verification.solved is not None
    return leader.verdict == Verdict.SILENT and is_solved and is_no_look_alike
