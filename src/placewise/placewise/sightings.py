"""Frames with their features and poles: what the localizer takes in."""

from collections.abc import Iterable, Iterator
from itertools import starmap

from placewise_core.frames import Frame
from placewise_core.inference.heads import Features
from placewise_core.inference.perception import Perception
from placewise_core.recordings import Recording
from placewise_core.recordings.consistency import Poses, checked_poses
from pole_nbv_planner.detection.detector import PoleDetector
from sbow_localizer.maps.building import Sighting
from sbow_localizer.maps.keyframes import choose_keyframes


class Lookout:
    def __init__(
        self, device: str = "auto", preset: str | None = None, threads: int = 0, needs_poles: bool = False
    ) -> None:
        """The `fast` preset does without poles, unless the caller needs them."""
        self._detector = PoleDetector(preset=preset) if needs_poles or preset != "fast" else None
        self._perception = Perception(
            [self._detector.head] if self._detector else [], device, threads, preset=preset
        )

    def see(self, frame: Frame) -> Sighting:
        return self._with_poles(frame, self._perception.see(frame))

    def watch(self, frames: Iterable[Frame]) -> Iterator[Sighting]:
        return starmap(self._with_poles, self._perception.watch(frames))

    def _with_poles(self, frame: Frame, features: Features) -> Sighting:
        return frame, features, self._detector.detect(frame, features) if self._detector else []

    def keyframes(self, recording: Recording, poses: Poses | None = None) -> Iterator[Sighting]:
        """Frames without a trusted pose are left out. `poses` are those of a check that has already run."""
        poses = checked_poses(recording) if poses is None else poses
        shots = recording.shots_with_progress()
        if recording.has_poses:
            shots = choose_keyframes(s._replace(true_pose=poses[s.name]) for s in shots if s.name in poses)
        return self.watch(recording.frames(shots))
