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
        features = self._perception(frame.image)
        return frame, features, self._detector.detect(frame, features)

    def watch(self, frames: Iterable[Frame]) -> Iterator[Sighting]:
        return map(self.see, frames)

    def keyframes(self, recording: Recording) -> Iterator[Sighting]:
        """Where a recording's poses have a gap, its frames are left out."""
        frames = (frame for frame in recording.with_progress() if frame.true_pose or not recording.has_poses)
        return self.watch(choose_keyframes(frames))
