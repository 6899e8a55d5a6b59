"""Frames with their features and poles: what the localizer takes in."""

from collections.abc import Iterable, Iterator

from placewise_core.frames import Frame
from placewise_core.inference.perception import Perception
from placewise_core.recordings import Recording
from pole_nbv_planner.detection.detector import PoleDetector
from sbow_localizer.maps.building import Sighting
from sbow_localizer.maps.keyframes import choose_keyframes


class Lookout:
    def __init__(self, device: str = "auto", preset: str | None = None, threads: int = 0) -> None:
        self._detector = PoleDetector(preset=preset)
        self._perception = Perception([self._detector.head], device, threads)

    def see(self, frame: Frame) -> Sighting:
        features = self._perception.see(frame)
        return frame, features, self._detector.detect(frame, features)

    def watch(self, frames: Iterable[Frame]) -> Iterator[Sighting]:
        return map(self.see, frames)

    def keyframes(self, recording: Recording) -> Iterator[Sighting]:
        """Where a recording's poses have a gap, its frames are left out."""
        shots = recording.shots_with_progress()
        if recording.has_poses:
            shots = choose_keyframes(shot for shot in shots if shot.true_pose)
        return self.watch(recording.frames(shots))
