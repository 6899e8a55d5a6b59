"""What `locate` keeps of a run, for its summary and its report."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from placewise_core.drawing import with_poles
from placewise_core.frames import Frame
from placewise_core.geometry import Pose
from placewise_core.recordings import Recording
from placewise_core.values import Pole
from sbow_localizer.maps.keyframes import Keyframes
from sbow_localizer.scoring import Score
from sbow_localizer.tracking.fix import Fix

SPREAD_SAMPLES, WRONG_SAMPLES = 24, 12


@dataclass(frozen=True)
class Sample:
    name: str
    picture: bytes
    fix: Fix
    is_wrong: bool


class Journal:
    def __init__(
        self, keyframes: Keyframes, recording: Recording, tolerance: float, keeps_samples: bool
    ) -> None:
        self.keyframes, self.name = keyframes, recording.name
        self.score = Score(tolerance) if recording.has_poses and keyframes.is_metric else None
        self.poses: list[Pose] = []
        self.truths: list[Pose] = []
        self.confidences: list[float] = []
        self.localized: list[bool] = []
        self.samples: list[Sample] = []
        self._stride = math.ceil(len(recording) / SPREAD_SAMPLES) if keeps_samples else 0

    def add(self, frame: Frame, poles: Sequence[Pole], fix: Fix) -> None:
        is_wrong = False
        if self.score and frame.true_pose:
            is_wrong = not self.score.add(fix, frame.true_pose) and fix.summary.localized
            self.truths.append(frame.true_pose)
        shows_error = is_wrong and sum(sample.is_wrong for sample in self.samples) < WRONG_SAMPLES
        if self._stride and (shows_error or len(self.poses) % self._stride == 0):
            self.samples.append(Sample(frame.name, with_poles(frame, poles), fix, is_wrong))
        self.poses.append(fix.pose)
        self.confidences.append(fix.summary.confidence)
        self.localized.append(fix.summary.localized)

    def summary(self) -> dict[str, str]:
        lines = {"localized": f"{sum(self.localized)} of {len(self.localized)} frames"}
        return lines | self.score.summary() if self.score and self.truths else lines
