"""The measures. Each takes a localizer and a later drive, and returns its figure as text."""

import math
from collections.abc import Sequence

import numpy as np
from routes import WRONG_BEYOND, Drive, Route

from placewise_core import statistics
from sbow_localizer.scoring import Score
from sbow_localizer.tracking.fix import AnyLocalizer, Fix

JUMPS, BEFORE_JUMP, AFTER_JUMP = 100, 10, 8
FINE_METRES, FINE_RADIANS, FINEST_METRES = 0.25, math.radians(5), 0.1


def in_sequence(localizer: AnyLocalizer, drive: Drive) -> list[Fix]:
    localizer.reset()
    return [localizer.update(*sighting) for sighting in drive]


def one_by_one(localizer: AnyLocalizer, drive: Drive) -> list[Fix]:
    return [in_sequence(localizer, [sighting])[0] for sighting in drive]


def claims(localizer: AnyLocalizer, route: Route) -> str:
    """The share of the mapped frames that are rightly localized, and the number of false frames."""
    fixes = list(route.fixes(localizer))
    claimed = np.array([fix.summary.localized for fix in fixes])
    right = np.array([route.is_right(query, fix) for query, fix in enumerate(fixes)])
    false, mapped = np.sum(claimed & ~right), sum(map(route.is_mapped, range(len(fixes))))
    if not mapped:
        return f"{false} of {len(fixes)} false"
    if route.truths is not None or not claimed.any():
        return f"{100 * np.sum(claimed & right) / mapped:.0f}%, {false} false"
    score = _score(fixes, route.queries)
    fine = claimed & right & np.less(score.distances, FINE_METRES) & np.less(score.turns, FINE_RADIANS)
    finest = fine & np.less(score.distances, FINEST_METRES)
    median, covered = np.median(np.compress(claimed, score.distances)), np.compress(claimed, score.covered)
    figures = f"{100 * fine.mean():.0f}% ({100 * finest.mean():.0f}%), {100 * median:.1f} cm, {false} false"
    return figures + f", {100 * covered.mean():.0f}% covered" * any(fix.summary.reason for fix in fixes)


def recall(localizer: AnyLocalizer, route: Route, within: int) -> str:
    fixes = one_by_one(localizer, route.queries)
    right = [abs(fix.keyframe - truth) <= within for fix, (truth,) in zip(fixes, route.truths, strict=True)]
    return f"{100 * np.mean(right):.1f}"


def calibration_error(localizer: AnyLocalizer, route: Route) -> str:
    """Expected calibration error over ten bins; a candidate is right within 2 frames."""
    fixes = list(route.fixes(localizer))
    right = [
        any(abs(fix.keyframe - n) <= 2 for n in truth) for fix, truth in zip(fixes, route.truths, strict=True)
    ]
    confidence = np.array([fix.summary.confidence for fix in fixes])
    return f"{statistics.calibration_error(confidence, np.array(right)):.3f}"


def jumps(localizer: AnyLocalizer, drive: Drive) -> str:
    """Jumps after which no wrong claim stands from the second frame on; jumps with a right fix within 8."""
    random, outcomes = np.random.default_rng(0), []
    while len(outcomes) < JUMPS:
        start, landing = random.integers(BEFORE_JUMP, len(drive) - AFTER_JUMP, 2).tolist()
        if abs(start - landing) > 20:
            route = [*drive[start - BEFORE_JUMP : start], *drive[landing : landing + AFTER_JUMP]]
            fixes = in_sequence(localizer, route)[BEFORE_JUMP:]
            claimed = np.array([fix.summary.localized for fix in fixes])
            errors = np.abs([fix.keyframe - truth for truth, fix in enumerate(fixes, landing)])
            outcomes.append(
                (not (claimed & (errors > WRONG_BEYOND))[1:].any(), (claimed & (errors <= 2)).any())
            )
    return "{}%, {}%".format(*np.sum(outcomes, axis=0) * 100 // JUMPS)


def offsets(localizer: AnyLocalizer, views: Drive, truths: Sequence[float]) -> str:
    """Right place with the offset within 35 px; the median error of the offset."""
    fixes = one_by_one(localizer, views)
    errors = np.abs([fix.offset_px - truth for fix, truth in zip(fixes, truths, strict=True)])
    places = [
        localizer.keyframes.names[fix.keyframe] == view[0].name
        for fix, view in zip(fixes, views, strict=True)
    ]
    return f"{100 * np.mean(places & (errors <= 35)):.1f}%, {np.median(errors):.1f} px"


def pose_error(localizer: AnyLocalizer, drive: Drive) -> str:
    """Medians over single frames."""
    score = _score(one_by_one(localizer, drive), drive)
    return f"{np.median(score.distances):.2f} m, {np.degrees(np.median(score.turns)):.2f}°"


def _score(fixes: Sequence[Fix], drive: Drive) -> Score:
    score = Score(FINE_METRES)
    for fix, (frame, _, _) in zip(fixes, drive, strict=True):
        score.add(fix, frame.true_pose)
    return score
