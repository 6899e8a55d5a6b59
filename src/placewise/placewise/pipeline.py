"""All three models on a frame, without ROS."""

from dataclasses import dataclass

from placewise_core.frames import Frame
from placewise_core.inference.heads import Features
from placewise_core.values import Pole
from pole_nbv_planner.detection.detector import PoleDetector
from sbow_localizer.tracking.fix import AnyLocalizer, Fix
from wbn_place_categorizer.categorizer import Categorizer, Category


@dataclass(frozen=True)
class Outputs:
    category: Category
    poles: list[Pole]
    fix: Fix


class Pipeline:
    def __init__(self, categorizer: Categorizer, detector: PoleDetector, localizer: AnyLocalizer) -> None:
        self._categorizer, self._detector, self._localizer = categorizer, detector, localizer
        self.heads = [categorizer.head, detector.head]

    def reset(self) -> None:
        self._categorizer.reset()
        self._localizer.reset()

    def update(self, frame: Frame, features: Features) -> Outputs:
        poles = self._detector.detect(frame, features)
        return Outputs(
            self._categorizer.update(frame, features), poles, self._localizer.update(frame, features, poles)
        )
