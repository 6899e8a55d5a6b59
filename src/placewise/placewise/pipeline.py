"""All three models on a frame, without ROS."""

from dataclasses import dataclass

from placewise_core.frames import Frame
from placewise_core.inference.heads import Features
from placewise_core.values import Pole
from pole_nbv_planner.detection.detector import PoleDetector
from sbow_localizer.localizer import Fix, Localizer
from wbn_place_categorizer.categorizer import Categorizer, Category


@dataclass(frozen=True)
class Outputs:
    category: Category
    poles: list[Pole]
    fix: Fix


class Pipeline:
    def __init__(self, categorizer: Categorizer, detector: PoleDetector, localizer: Localizer) -> None:
        self._categorizer, self._detector, self._localizer = categorizer, detector, localizer
        self.heads = [categorizer.head, detector.head]

    def reset(self) -> None:
        self._categorizer.reset()
        self._localizer.reset()

    def update(self, frame: Frame, features: Features) -> Outputs:
        return Outputs(
            self._categorizer.update(frame, features),
            self._detector.detect(frame, features),
            self._localizer.update(frame, features),
        )
