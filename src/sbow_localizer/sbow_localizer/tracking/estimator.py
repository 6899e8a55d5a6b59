"""Keeps several hypotheses beside the state of being off the map: moves them, and weighs them by a view."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from placewise_core.geometry import Pose, wrap_angle
from sbow_localizer.maps.keyframe_map import KeyframeMap
from sbow_localizer.maps.places import Places
from sbow_localizer.retrieval.candidates import Candidates
from sbow_localizer.settings import Settings
from sbow_localizer.tracking.fix import CONSISTENT, POSITION_DEVIATION, SAME_LOCATION, Estimate
from sbow_localizer.tracking.hypothesis import Hypothesis, Sight
from sbow_localizer.tracking.view import View

MOST_HYPOTHESES, EXPECTING = 10, 4
RIVALS, RIVAL_DISTANCE = 3, 5.0  # spacings
KEYFRAME_YAW_DEVIATION, SAME_HEADING = math.radians(25), math.radians(40)
COVERED_DISTANCE = 1.6  # spacings to the nearest keyframe's view
HOPELESS_ODDS = -9.0
LOST_DEVIATION = 6.0  # spacings, at which dead reckoning is given up
PACE_MEMORY, PACES = 0.7, (-2.0, 4.0)
STREAK_MEMORY = 0.85
RECENT_VIEWS, REPEATED_SHARE = 4, 0.25
SAME_STRETCH = 3.5  # places along a route

Hypotheses = Sequence[Hypothesis]


class Estimator:
    def __init__(self, keyframe_map: KeyframeMap, places: Places, settings: Settings) -> None:
        self._map, self._keyframes, self._places = keyframe_map, keyframe_map.keyframes, places
        self._settings = settings

    def is_metric(self, hypothesis: Hypothesis) -> bool:
        return self._keyframes.floors[hypothesis.floor].is_metric

    def predict(self, hypotheses: Hypotheses, motion: Pose | None, has_jumped: bool) -> list[Hypothesis]:
        settings, moved = self._settings, []
        has_odometry = motion is not None and all(map(self.is_metric, hypotheses))
        lost = settings.lost_chance_with_odometry if has_odometry else settings.lost_chance
        lost = settings.lost_chance_after_jump if has_jumped else lost
        discount = math.log1p(lost * sum(math.exp(each.odds) for each in hypotheses)) - math.log1p(-lost)
        for each in hypotheses:
            if not self.is_metric(each):
                each = each.paced()
            elif motion:
                each = each.driven(motion, settings)
            else:
                each = each.spread(self._places.spacing, settings)
            moved.append((each.doubted() if has_jumped else each).before_view(discount))
        widest = LOST_DEVIATION * self._places.spacing
        return [each for each in moved if not motion or each.estimate.deviation < widest]

    def nearest_keyframes(self, hypothesis: Hypothesis, view: View) -> tuple[float, np.ndarray]:
        """The distance to the nearest mapped view, and the keyframes that the hypothesis expects to see."""
        if not self.is_metric(hypothesis):
            count = 3 * min(len(self._map.place_ids) // (self._map.place_ids[-1] + 1), 10) + 1
            return 0.0, self._places.near_station(hypothesis.keyframe, hypothesis.pose.x, count)
        camera = view.camera_at(hypothesis.pose, self._keyframes.camera_poses[hypothesis.keyframe])
        distances, keyframes = self._places.near_camera(camera, hypothesis.floor, 3)
        return float(distances[0]), keyframes

    def expected_keyframes(self, hypotheses: Hypotheses, view: View) -> np.ndarray:
        expecting = [each for rank, each in enumerate(hypotheses) if rank < EXPECTING or each.is_held]
        return np.concatenate(
            [np.zeros(0, int), *(self.nearest_keyframes(each, view)[1] for each in expecting)]
        )

    def _rival_similarity(self, found: Candidates, keyframe: int) -> float:
        """Of the best places far from a keyframe. Similarity itself depends on the light and on the map."""
        far = found.similarity[self._places.distances(keyframe, found.keyframes) > RIVAL_DISTANCE]
        return float(
            np.append(np.sort(far)[::-1], [self._settings.unrelated_similarity] * RIVALS)[:RIVALS].mean()
        )

    def gains(self, found: Candidates) -> np.ndarray:
        """The odds that the view gives each candidate against being off the map."""
        settings, best = self._settings, int(found.similarity.argmax())
        lead = (
            found.similarity[best]
            - self._rival_similarity(found, found.keyframes[best])
            - settings.chance_lead
        )
        # Where poses can tell places apart, similarities that differ by their noise must not add up to a fix.
        tie = settings.tied_similarity * self._keyframes.can_solve(int(found.keyframes[best]))
        behind = settings.odds_a_similarity * np.minimum(found.similarity - found.similarity[best] + tie, 0)
        return np.maximum(
            min(settings.odds_a_similarity * lead, settings.most_odds) + behind, settings.least_odds
        )

    def weigh(self, hypotheses: Hypotheses, view: View, found: Candidates) -> list[Hypothesis]:
        """Each hypothesis goes on to the candidates that suit it, and the best candidates start new ones."""
        gains, poses = self.gains(found), self._base_poses(view, found.keyframes)
        floors, children = self._keyframes.floor_ids[found.keyframes], []
        for each in hypotheses:
            fits = np.where(floors == each.floor, self._fits(each, poses), -np.inf)
            missed = self._missed(each, view)
            for index in np.argsort(-(fits + gains))[: 1 if self.is_metric(each) else 2]:
                if fits[index] + gains[index] >= missed.gain - 1:
                    seen = self._at_candidate(each, int(found.keyframes[index]), Pose(*poses[index].tolist()))
                    fit = 0.0 if each.is_tight else float(fits[index])  # its solved pose will be checked
                    children.append(self._matched(seen, float(gains[index]), fit))
            children.append(missed)
        promising = int(np.count_nonzero(gains > self._settings.least_odds))
        for index in np.argsort(-found.similarity)[: min(promising + 1, MOST_HYPOTHESES)]:
            estimate = Estimate(Pose(*poses[index].tolist()), self._keyframe_covariance())
            born = Hypothesis(
                int(floors[index]), int(found.keyframes[index]), estimate, self._settings.birth_odds
            )
            children.append(self._matched(born, float(gains[index]), 0.0))
        return self.merged(children)

    def merged(self, hypotheses: Hypotheses) -> list[Hypothesis]:
        """The likeliest first. Of those that say the same, the one with the longer record stays."""
        kept: list[Hypothesis] = []
        for each in sorted(hypotheses, key=lambda each: -each.odds):
            same = next((n for n, other in enumerate(kept) if self._say_the_same(each, other)), None)
            if same is None:
                kept.append(each)
            elif _record(each) > _record(kept[same]):
                kept[same] = replace(each, odds=kept[same].odds)
        likely = min(sum(each.odds > HOPELESS_ODDS for each in kept) or 1, MOST_HYPOTHESES)
        return [each for rank, each in enumerate(kept) if rank < likely or each.is_held or each.is_verified]

    def are_together(self, first: Hypothesis, second: Hypothesis) -> bool:
        """Whether they back each other up rather than compete."""
        reach = SAME_LOCATION * self._places.spacing if self.is_metric(first) else SAME_STRETCH
        is_near = (
            first.pose.distance_to(second.pose) <= reach and first.pose.angle_to(second.pose) <= SAME_HEADING
        )
        return first.floor == second.floor and is_near

    def _say_the_same(self, first: Hypothesis, second: Hypothesis) -> bool:
        if not self.are_together(first, second):
            return False
        if not self.is_metric(first):
            return abs(first.pose.x - second.pose.x) < 0.5
        return (
            not (first.is_tight and second.is_tight) or first.estimate.surprise(second.estimate) < CONSISTENT
        )

    def _base_poses(self, view: View, keyframes: np.ndarray) -> np.ndarray:
        """Rows of x, y and yaw, if the camera stood where each keyframe's did."""
        bases = self._keyframes.camera_poses[keyframes] @ np.linalg.inv(view.on_base)
        poses = np.column_stack([bases[:, :2, 3], np.arctan2(bases[:, 1, 0], bases[:, 0, 0])])
        along = np.outer(self._map.stations[keyframes], [1, 0, 0])
        return np.where(self._places.is_metric[keyframes, None], poses, along)

    def _keyframe_covariance(self) -> np.ndarray:
        position = max(POSITION_DEVIATION, self._places.spacing)
        return np.diag(np.square([position, position, KEYFRAME_YAW_DEVIATION]))

    def _fits(self, hypothesis: Hypothesis, poses: np.ndarray) -> np.ndarray:
        """The odds that each candidate loses by lying where it does; infinite beyond the gate."""
        differences = poses - hypothesis.pose
        if not self.is_metric(hypothesis):
            steps = differences[:, 0] / self._settings.blind_deviation
            return np.where(np.abs(steps) < 5, -1.5 * np.log1p(steps**2), -np.inf)
        differences[:, 2] = wrap_angle(differences[:, 2])
        inverse = np.linalg.inv(hypothesis.estimate.covariance + self._keyframe_covariance())
        squares = np.einsum("ni,ij,nj->n", differences, inverse, differences)
        return np.where(squares < CONSISTENT, -squares / 4, -np.inf)

    def _at_candidate(self, hypothesis: Hypothesis, keyframe: int, pose: Pose) -> Hypothesis:
        if self.is_metric(hypothesis) and hypothesis.estimate.deviation < POSITION_DEVIATION:
            return replace(hypothesis, keyframe=keyframe)
        pace = float(np.clip(hypothesis.pace + (1 - PACE_MEMORY) * (pose.x - hypothesis.pose.x), *PACES))
        return replace(
            hypothesis, keyframe=keyframe, estimate=Estimate(pose, self._keyframe_covariance()), pace=pace
        )

    def _matched(self, hypothesis: Hypothesis, gain: float, fit: float) -> Hypothesis:
        """One keyframe may resemble a whole unmapped stretch, so it counts for less when it comes again."""
        place, recent = int(self._map.place_ids[hypothesis.keyframe]), hypothesis.recent_places
        repeated = max(gain, 0) * (1 - REPEATED_SHARE) * (place in recent)
        gained = _gained(hypothesis, gain, fit)
        streak = max(gained.streak - repeated, min(gain, gained.streak), 0.0)
        return replace(gained, streak=streak, recent_places=(place, *recent)[:RECENT_VIEWS])

    def _missed(self, hypothesis: Hypothesis, view: View) -> Hypothesis:
        """No candidate shows it. That counts against it as far as the map has the view that it expects."""
        distance, keyframes = self.nearest_keyframes(hypothesis, view)
        coverage = math.exp(-((distance / COVERED_DISTANCE) ** 4))
        if hypothesis.estimate.deviation > POSITION_DEVIATION and not hypothesis.is_verified:
            coverage = 1.0
        sight = Sight.UNCHECKED if distance < COVERED_DISTANCE else Sight.UNMAPPED
        expecting = replace(hypothesis, keyframe=int(keyframes[0]), sight=sight)
        return _gained(expecting, coverage * (self._settings.least_odds - 0.1))


def _gained(hypothesis: Hypothesis, gain: float, fit: float = 0.0) -> Hypothesis:
    streak = STREAK_MEMORY * hypothesis.streak + gain + fit
    return replace(hypothesis, odds=hypothesis.odds + gain + fit, gain=gain, streak=max(streak, 0.0))


def _record(hypothesis: Hypothesis) -> tuple[bool, bool, bool]:
    solved = hypothesis.verification is not None and hypothesis.verification.solved is not None
    return solved, hypothesis.is_verified or (hypothesis.is_held and hypothesis.is_tight), hypothesis.is_tight
