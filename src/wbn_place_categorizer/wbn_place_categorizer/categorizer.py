"""From the room network's output to a category, steadied over time."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit, softmax

from placewise_core.errors import FileError
from placewise_core.frames import Frame
from placewise_core.images import is_blank
from placewise_core.inference.heads import COARSE, Features, Head
from placewise_core.storage import FileFormat
from wbn_place_categorizer.data.pictures import UNKNOWN
from wbn_place_categorizer.temporal import PlaceFilter

ROOM_MODEL = FileFormat("room model", 1)
SHIPPED_MODEL = Path(__file__).parent / "models" / "rooms.safetensors"
OUTPUTS = CLASS_LOGITS, DOMAIN_LOGITS, UNKNOWN_LOGIT = (
    "room_logits",
    "room_domain_logits",
    "room_unknown_logit",
)
DARK = 20  # the grey level that nine tenths of a dark frame stay under
SURELY_UNKNOWN = 0.9


@dataclass(frozen=True)
class Category:
    name: str
    confidence: float
    probabilities: np.ndarray  # of the classes, if the place is one of them
    unfamiliarity: float  # the probability that it is none
    domain_weights: np.ndarray


def load_network(model: Path) -> Any:
    from placewise_core.inference.network import with_arrays
    from wbn_place_categorizer.networks.room_network import Design, RoomNetwork

    arrays, details = ROOM_MODEL.load(model)
    design = Design(**details["design"])
    return with_arrays(RoomNetwork(design, design.parts()), arrays)


class Categorizer:
    def __init__(self, model: Path | None = None, preset: str | None = None) -> None:
        self.head = Head(OUTPUTS, model or SHIPPED_MODEL, load_network)
        design = ROOM_MODEL.details(self.head.model)["design"]
        if preset == "paper" and design["network"] == "default":
            raise FileError(
                self.head.model, "is not a network of the paper; `rooms train --preset paper` makes one"
            )
        self.classes: list[str] = design["classes"]
        self.domains: list[str] = design["domains"]
        self.reset()

    def reset(self) -> None:
        self._filter = PlaceFilter(len(self.classes) + 1)

    def update(self, frame: Frame, features: Features) -> Category:
        weights, coarse = softmax(features[DOMAIN_LOGITS]), features[COARSE]
        if is_blank(coarse) or (coarse.max(axis=2) < DARK).mean() > 0.9:
            return Category(UNKNOWN, 1.0, np.full(len(self.classes), 1 / len(self.classes)), 1.0, weights)
        seen = float(np.clip(expit(features[UNKNOWN_LOGIT]), 0, 1 - 1e-6))
        single = np.append((1 - seen) * softmax(features[CLASS_LOGITS].astype(float)), seen)
        belief = self._filter.update(frame.stamp, coarse.mean(axis=2), single)
        probabilities = belief[:-1] / belief[:-1].sum()
        unfamiliarity = seen if seen > SURELY_UNKNOWN else float(belief[-1])
        if unfamiliarity > 0.5:
            return Category(UNKNOWN, unfamiliarity, probabilities, unfamiliarity, weights)
        best = int(probabilities.argmax())
        return Category(self.classes[best], float(probabilities[best]), probabilities, unfamiliarity, weights)
