"""What `locate` keeps of a run, for its summary and its report."""

import math
from collections import Counter
from dataclasses import dataclass
from enum import IntEnum

from placewise_core.frames import Frame
from placewise_core.geometry import Pose
from placewise_core.images import encode_jpeg
from placewise_core.recordings import Recording
from sbow_localizer.maps.keyframes import Keyframes
from sbow_localizer.pictures import draw_match
from sbow_localizer.scoring import Score
from sbow_localizer.tracking.fix import Fix

SPREAD_SAMPLES, FAILURE_SAMPLES = 24, 12


class Outcome(IntEnum):
    """Of a frame, the worst first."""

    WRONG = 0
    LOST = 1  # the frame before it was localized
    SEARCHING = 2
    LOCALIZED = 3


@dataclass(frozen=True)
class Sample:
    name: str
    picture: bytes
    fix: Fix
    outcome: Outcome


class Journal:
    def __init__(
        self, keyframes: Keyframes, recording: Recording, tolerance: float, keeps_samples: bool
    ) -> None:
        self.keyframes, self.name = keyframes, recording.name
        self.score = Score(tolerance) if recording.has_poses and keyframes.is_metric else None
        self.stamps: list[float] = []
        self.poses: list[Pose] = []
        self.floors: list[int] = []
        self.truths: list[Pose] = []
        self.confidences: list[float] = []
        self.localized: list[bool] = []
        self._reasons: Counter[str] = Counter()
        self._samples: list[Sample] = []
        self._stride = math.ceil(len(recording) / SPREAD_SAMPLES) if keeps_samples else 0

    @property
    def samples(self) -> list[Sample]:
        """The failures first."""
        return sorted(self._samples, key=lambda sample: sample.outcome)

    def add(self, frame: Frame, fix: Fix) -> None:
        if fix.summary.localized:
            outcome = Outcome.LOCALIZED
        else:
            outcome = Outcome.LOST if any(self.localized[-1:]) else Outcome.SEARCHING
        if self.score and frame.true_pose:
            self.truths.append(frame.true_pose)
            if not self.score.add(fix, frame.true_pose) and fix.summary.localized:
                outcome = Outcome.WRONG
        if self._is_sampled(outcome):
            picture = encode_jpeg(draw_match(frame, self.keyframes, fix), 80)
            self._samples.append(Sample(frame.name, picture, fix, outcome))
        self.stamps.append(frame.stamp)
        self.poses.append(fix.pose)
        self.floors.append(int(self.keyframes.floor_ids[fix.keyframe]))
        self.confidences.append(fix.summary.confidence)
        self.localized.append(fix.summary.localized)
        self._reasons[fix.summary.reason] += 1

    def summary(self) -> dict[str, str]:
        lines = {
            "localized": f"{sum(self.localized)} of {len(self.localized)} frames",
            "reasons": ", ".join(f"{count} {reason}" for reason, count in self._reasons.most_common()),
        }
        return lines | self.score.summary() if self.score and self.truths else lines

    def _is_sampled(self, outcome: Outcome) -> bool:
        if not self._stride:
            return False
        alike = sum(sample.outcome == outcome for sample in self._samples)
        return (outcome <= Outcome.LOST and alike < FAILURE_SAMPLES) or len(self.poses) % self._stride == 0
