"""The measures. Each takes a localizer and the sightings of a later drive, and returns its figure as text."""

from collections.abc import Sequence

import numpy as np

from placewise_core import statistics
from sbow_localizer.maps.building import Sighting
from sbow_localizer.scoring import Score
from sbow_localizer.tracking.fix import AnyLocalizer, Fix

WRONG_BEYOND = 5  # frames
JUMPS, BEFORE_JUMP, AFTER_JUMP = 100, 10, 8


def in_sequence(localizer: AnyLocalizer, drive: Sequence[Sighting]) -> list[Fix]:
    localizer.reset()
    return [localizer.update(*sighting) for sighting in drive]


def one_by_one(localizer: AnyLocalizer, drive: Sequence[Sighting]) -> list[Fix]:
    return [in_sequence(localizer, [sighting])[0] for sighting in drive]


def frame_errors(fixes: Sequence[Fix], first_truth: int = 0) -> np.ndarray:
    return np.abs([fix.keyframe - truth for truth, fix in enumerate(fixes, first_truth)])


def recall(localizer: AnyLocalizer, drive: Sequence[Sighting], within: int, history: int = 1) -> str:
    """Of the whole route and, in brackets, of its second half. With history, every fifth frame is judged."""
    ends = range(history - 1, len(drive), 5 if history > 1 else 1)
    right = [
        abs(in_sequence(localizer, drive[end + 1 - history : end + 1])[-1].keyframe - end) <= within
        for end in ends
    ]
    return f"{100 * np.mean(right):.1f} ({100 * np.mean(right[len(right) // 2 :]):.1f})"


def part_mapped(localizer: AnyLocalizer, drive: Sequence[Sighting], first: int) -> str:
    """Mapped frames localized; claims that are off the map or wrong. The map starts at frame `first`."""
    fixes = in_sequence(localizer, drive)
    claimed = np.array([fix.summary.localized for fix in fixes])
    mapped = np.isin(np.arange(len(drive)), first + np.arange(len(localizer.keyframes)))
    false = claimed & (~mapped | (frame_errors(fixes, -first) > WRONG_BEYOND))
    return f"{100 * claimed[mapped].mean():.0f}%, {false.sum()} false"


def calibration_error(localizer: AnyLocalizer, drive: Sequence[Sighting], first: int) -> str:
    """Expected calibration error over ten bins; a candidate is right within 2 frames."""
    fixes = in_sequence(localizer, drive)
    confidence = np.array([fix.summary.confidence for fix in fixes])
    return f"{statistics.calibration_error(confidence, frame_errors(fixes, -first) <= 2):.3f}"


def jumps(localizer: AnyLocalizer, drive: Sequence[Sighting]) -> str:
    """Jumps after which no wrong claim stands from the second frame on; jumps with a right fix within 8."""
    random, outcomes = np.random.default_rng(0), []
    while len(outcomes) < JUMPS:
        start, landing = random.integers(BEFORE_JUMP, len(drive) - AFTER_JUMP, 2).tolist()
        if abs(start - landing) > 20:
            route = [*drive[start - BEFORE_JUMP : start], *drive[landing : landing + AFTER_JUMP]]
            fixes = in_sequence(localizer, route)[BEFORE_JUMP:]
            claimed, errors = np.array([fix.summary.localized for fix in fixes]), frame_errors(fixes, landing)
            outcomes.append(
                (not (claimed & (errors > WRONG_BEYOND))[1:].any(), (claimed & (errors <= 2)).any())
            )
    return "{}%, {}%".format(*np.sum(outcomes, axis=0) * 100 // JUMPS)


def offsets(localizer: AnyLocalizer, views: Sequence[Sighting], truths: Sequence[float]) -> str:
    """Right place with the offset within 35 px; the median error of the offset."""
    fixes = one_by_one(localizer, views)
    errors = np.abs([fix.offset_px - truth for fix, truth in zip(fixes, truths, strict=True)])
    places = [
        localizer.keyframes.names[fix.keyframe] == view[0].name
        for fix, view in zip(fixes, views, strict=True)
    ]
    return f"{100 * np.mean(places & (errors <= 35)):.1f}%, {np.median(errors):.1f} px"


def _score(fixes: Sequence[Fix], drive: Sequence[Sighting], tolerance: float = 2.5) -> Score:
    score = Score(tolerance)
    for fix, (frame, _, _) in zip(fixes, drive, strict=True):
        score.add(fix, frame.true_pose)
    return score


def pose_error(localizer: AnyLocalizer, drive: Sequence[Sighting]) -> str:
    """Medians over single frames."""
    score = _score(one_by_one(localizer, drive), drive)
    return f"{np.median(score.distances):.2f} m, {np.degrees(np.median(score.turns)):.2f}°"


def coverage(localizer: AnyLocalizer, drive: Sequence[Sighting]) -> str:
    """Localized frames whose true pose lies inside the covariance's ellipsoid of 95%."""
    score = _score(in_sequence(localizer, drive), drive)
    return (
        f"{100 * np.mean(np.compress(score.localized, score.covered)):.0f}%"
        if any(score.localized)
        else "no fix"
    )


def metric_claims(localizer: AnyLocalizer, drive: Sequence[Sighting]) -> str:
    """Frames localized; claims that are more than 2.5 m or 15 degrees out."""
    score = _score(in_sequence(localizer, drive), drive)
    return f"{100 * np.mean(score.localized):.0f}%, {np.greater(score.localized, score.right).sum()} false"
