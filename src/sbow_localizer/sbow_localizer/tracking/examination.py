"""Tests the leading hypotheses against the view in detail, and against the scan."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from sbow_localizer.maps.keyframe_map import KeyframeMap
from sbow_localizer.maps.places import Places
from sbow_localizer.retrieval.candidates import Candidates, Retriever
from sbow_localizer.retrieval.descriptors import unpack
from sbow_localizer.settings import Settings
from sbow_localizer.tracking.estimator import COVERED_DISTANCE, RIVAL_DISTANCE, Estimator, Hypotheses
from sbow_localizer.tracking.fix import CONSISTENT, Estimate
from sbow_localizer.tracking.hypothesis import Evidence, Hypothesis, Sight
from sbow_localizer.tracking.laser_witness import LaserWitness, Verdict
from sbow_localizer.tracking.pose_search import LEAST_DEVIATIONS, LEAST_IN_VIEW
from sbow_localizer.tracking.verification import Verification, Verifier
from sbow_localizer.tracking.view import View

MOST_EXAMINED = 3
CLOSE_ODDS = 4.0  # behind the leader, within which a rival is examined too
LONGEST_GAP = 2.0  # metres between two solved poses that count as agreeing
LEAST_SUPPORT, MOST_APART = 0.03, 4.0
UNKNOWN_LIGHT = 0.8  # as between day and night, so a map that lacks the cue calls nothing a look-alike


class Examiner:
    def __init__(
        self,
        keyframe_map: KeyframeMap,
        places: Places,
        retriever: Retriever,
        estimator: Estimator,
        verifier: Verifier,
        witness: LaserWitness,
        settings: Settings,
    ) -> None:
        self._map, self._places, self._retriever, self._estimator = keyframe_map, places, retriever, estimator
        self._verifier, self._witness, self._settings = verifier, witness, settings
        self.own_similarities = lru_cache(256)(self._own_similarities)

    def examine(self, hypotheses: Hypotheses, view: View, found: Candidates) -> list[Hypothesis]:
        """The fix that is held comes first, then the leader, then whichever would contest it."""
        current, best_gain = list(hypotheses), max(each.gain for each in hypotheses)
        for _ in range(MOST_EXAMINED):
            if (index := self._next(current)) is None:
                break
            examined = self._examined(current[index], view, found)
            current[index] = self._shielded(examined, view, found, best_gain)
            current = self._estimator.merged(current)
        return current

    def scanned(self, hypothesis: Hypothesis, view: View) -> Hypothesis:
        testimony = self._witness.testify(view.frame.scan, hypothesis.floor, hypothesis.estimate)
        if testimony.verdict == Verdict.REFUTES and hypothesis.is_tight:
            hypothesis = replace(hypothesis.doubted(), odds=hypothesis.odds + self._settings.refuted_odds)
        elif testimony.verdict == Verdict.REFUTES:  # the scan may only have been laid in the wrong spot
            return replace(hypothesis, verdict=Verdict.DOUBTS)
        estimate = _floored(testimony.estimate)
        return replace(hypothesis, verdict=testimony.verdict, scan_share=testimony.share, estimate=estimate)

    def _next(self, hypotheses: Hypotheses) -> int | None:
        done = [each for each in hypotheses if each.verification]
        waiting = {
            rank: each
            for rank, each in enumerate(hypotheses)
            if not each.verification and not any(self._estimator.are_together(each, other) for other in done)
        }
        leader = hypotheses[0]
        held = [
            rank for rank, each in waiting.items() if each.is_verified or (each.is_held and each.is_tight)
        ]
        if held:
            return held[0]
        if done and all(each.sight != Sight.MATCHED for each in done):
            # A search that fails is the dearest, so only a strong resemblance earns another.
            strong = (rank for rank, each in waiting.items() if each.gain >= self._settings.most_odds)
            return next(strong, None)
        if not leader.verification:
            return 0
        has_pose = leader.verification.solved is not None
        contests = has_pose or (leader.verification.can_solve and leader.odds > 0)
        return next(
            (rank for rank, each in waiting.items() if contests and each.odds > leader.odds - CLOSE_ODDS),
            None,
        )

    def _examined(self, hypothesis: Hypothesis, view: View, found: Candidates) -> Hypothesis:
        place_ids, keyframe = self._map.place_ids, hypothesis.keyframe
        if place_ids[keyframe] not in place_ids[found.keyframes]:
            found = self._retriever.find(view.descriptors, view.weights, np.array([keyframe]), 1)
        index = int((place_ids[found.keyframes] == place_ids[keyframe]).argmax())
        predicted = hypothesis.estimate if hypothesis.is_tight else None
        verification = self._verifier.verify(view, found, index, predicted)
        hypothesis = replace(hypothesis, keyframe=verification.keyframe, verification=verification)
        if not verification.can_solve:
            hypothesis = replace(hypothesis, sight=Sight.MATCHED)
        elif verification.solved:
            hypothesis = self._with_pose(hypothesis, verification.solved.estimate, view)
        else:
            hypothesis = self._without_pose(hypothesis, view)
        if hypothesis.sight != Sight.UNMAPPED or not hypothesis.evidence:
            evidence = self._evidence(hypothesis, view, verification)
            hypothesis = hypothesis.with_evidence(evidence, self._settings.memory)
        return self.scanned(hypothesis, view)

    def _with_pose(self, hypothesis: Hypothesis, solved: Estimate, view: View) -> Hypothesis:
        predicted, gap = hypothesis.estimate, hypothesis.unsolved_metres
        matched = replace(hypothesis, sight=Sight.MATCHED, unsolved_metres=0.0)
        if predicted.surprise(solved) >= CONSISTENT:
            return self._with_other_pose(hypothesis, solved, view)
        if not (hypothesis.is_tight or hypothesis.is_held):
            return replace(matched, estimate=solved)
        is_precise = hypothesis.is_tight and solved.deviation < 2 * self._settings.widest_deviation
        agreed = hypothesis.agreed_metres + gap * (is_precise and gap <= LONGEST_GAP)
        return replace(matched, estimate=predicted.fused(solved), agreed_metres=agreed)

    def _with_other_pose(self, hypothesis: Hypothesis, solved: Estimate, view: View) -> Hypothesis:
        """The view gives a pose that the prediction does not allow."""
        matched = replace(hypothesis, sight=Sight.MATCHED, unsolved_metres=0.0, estimate=solved)
        if hypothesis.is_tight:
            before, after = (
                self._witness.testify(view.frame.scan, hypothesis.floor, estimate)
                for estimate in (hypothesis.estimate, solved)
            )
            is_same = after.estimate.surprise(before.estimate) < CONSISTENT
            if before.verdict == Verdict.AGREES and (after.verdict != Verdict.AGREES or is_same):
                return replace(hypothesis, sight=Sight.UNMAPPED)  # the scan overrules a stray pose
        if hypothesis.is_verified and not self._is_covered(hypothesis, view):
            # Unmapped views give stray poses. The fix ends, but dead reckoning still rules out twins.
            return replace(hypothesis, sight=Sight.CONTRADICTED, is_held=False)
        if not hypothesis.is_tight:
            return matched.doubted() if hypothesis.is_held else matched
        reborn = replace(matched.doubted(), odds=min(matched.odds, self._settings.birth_odds + matched.gain))
        return replace(reborn, sight=Sight.CONTRADICTED) if hypothesis.is_held else reborn

    def _without_pose(self, hypothesis: Hypothesis, view: View) -> Hypothesis:
        distance, keyframes = self._estimator.nearest_keyframes(hypothesis, view)
        is_expected = distance < COVERED_DISTANCE and len(self._map.corners_of(keyframes[0])) >= LEAST_IN_VIEW
        is_known = hypothesis.is_tight or hypothesis.is_verified
        if is_known and not (is_expected and hypothesis.gain < self._settings.chance_odds):
            return replace(hypothesis, sight=Sight.UNMAPPED)
        sight = Sight.CONTRADICTED if is_expected else Sight.UNMAPPED
        unsolved = replace(hypothesis, sight=sight, odds=hypothesis.odds + self._settings.unsolved_odds)
        return unsolved.doubted() if is_known else unsolved

    def _shielded(
        self, hypothesis: Hypothesis, view: View, found: Candidates, best_gain: float
    ) -> Hypothesis:
        """A fix that the odometry carries loses nothing to a look-alike, which it would have to jump to."""
        own = found.similarity[found.keyframes == hypothesis.keyframe].max(initial=0)
        is_outdone = found.similarity.max() - own > self._settings.decisive_similarity
        is_confirmed = hypothesis.sight == Sight.MATCHED and hypothesis.agreed_metres > 0 and not is_outdone
        is_reckoned = hypothesis.is_verified and (
            hypothesis.sight != Sight.MATCHED or not self._is_covered(hypothesis, view)
        )
        if not (((hypothesis.is_held or hypothesis.is_verified) and is_confirmed) or is_reckoned):
            return hypothesis
        return replace(hypothesis, odds=hypothesis.odds + max(best_gain, 1.0) - hypothesis.gain + 1)

    def _is_covered(self, hypothesis: Hypothesis, view: View) -> bool:
        return self._estimator.nearest_keyframes(hypothesis, view)[0] < COVERED_DISTANCE

    def _evidence(self, hypothesis: Hypothesis, view: View, verification: Verification) -> Evidence:
        keyframe, similarity = verification.keyframe, verification.similarity
        appearance = self._map.appearance[keyframe].astype(np.float32)
        light = float(appearance @ view.appearance) if appearance.any() else UNKNOWN_LIGHT
        apart = self._estimator.nearest_keyframes(hypothesis, view)[0] if verification.solved else 0.0
        return Evidence(
            log_support=math.log(verification.best_support + LEAST_SUPPORT),
            log_resemblance=math.log(max(similarity, 0.05) / self.own_similarities(keyframe)[0]),
            same_light=-math.log(1.005 - min(light, 1.0)),
            solved=float(verification.solved is not None),
            apart=min(apart, MOST_APART),
        )

    def _own_similarities(self, keyframe: int) -> tuple[float, float]:
        """A keyframe's similarity to the places next to it, and to the likest of those far from it."""
        descriptors, weights = (
            unpack(self._map.descriptors[keyframe])[0],
            self._map.masks[keyframe].astype(np.float32),
        )
        found = self._retriever.find(descriptors, weights, count=16)
        apart = self._places.distances(keyframe, found.keyframes)
        beside, far = found.similarity[(apart > 0) & (apart < 1.6)], found.similarity[apart > RIVAL_DISTANCE]
        return max(float(beside.mean()) if len(beside) else 0.3, 0.2), float(far.max(initial=0))


def _floored(estimate: Estimate) -> Estimate:
    """Views in a row share the errors of the map, so their poses do not average out beyond these."""
    lacking = (LEAST_DEVIATIONS**2 - np.diag(estimate.covariance)).clip(0)
    return Estimate(estimate.pose, estimate.covariance + np.diag(lacking))
