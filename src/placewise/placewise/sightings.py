"""Frames with their features and poles: what the localizer takes in."""

from collections.abc import Iterable, Iterator

from placewise_core.frames import Frame
from placewise_core.inference.perception import Perception
from pole_nbv_planner.detection.detector import PoleDetector
from sbow_localizer.maps.building import Sighting


class Lookout:
    def __init__(self, device: str = "auto") -> None:
        self._detector = PoleDetector()
        self._perception = Perception([self._detector.head], device)

    def see(self, frame: Frame) -> Sighting:
        features = self._perception(frame.image)
        return frame, features, self._detector.detect(frame, features)

    def watch(self, frames: Iterable[Frame]) -> Iterator[Sighting]:
        return map(self.see, frames)
