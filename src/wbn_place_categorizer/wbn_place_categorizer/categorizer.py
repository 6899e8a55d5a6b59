"""From the room head's output to a category, steadied over time."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import softmax

from placewise_core.frames import Frame
from placewise_core.images import is_blank
from placewise_core.inference.heads import Features, Head
from placewise_core.storage import FileFormat

ROOM_MODEL = FileFormat("room model", 1)
SHIPPED_MODEL = Path(__file__).parent / "models" / "rooms.safetensors"
CLASS_LOGITS, DOMAIN_LOGITS = "room_logits", "room_domain_logits"
UNKNOWN = "unknown"
MEMORY_SECONDS = 0.5


@dataclass(frozen=True)
class Category:
    name: str
    confidence: float
    probabilities: np.ndarray
    domain_weights: np.ndarray


def load_network(model: Path) -> Any:
    from placewise_core.inference.network import with_arrays
    from wbn_place_categorizer.network import RoomNetwork

    arrays, details = ROOM_MODEL.load(model)
    return with_arrays(RoomNetwork(len(details["classes"]), len(details["domains"])), arrays)


class Categorizer:
    def __init__(self, model: Path | None = None) -> None:
        self.head = Head((CLASS_LOGITS, DOMAIN_LOGITS), model or SHIPPED_MODEL, load_network)
        details = ROOM_MODEL.load(self.head.model)[1]
        self.classes: list[str] = details["classes"]
        self.domains: list[str] = details["domains"]
        self.reset()

    def reset(self) -> None:
        self._logits = np.zeros(len(self.classes))
        self._stamp = -np.inf

    def update(self, frame: Frame, features: Features) -> Category:
        weights = softmax(features[DOMAIN_LOGITS])
        if is_blank(frame.image):
            return Category(UNKNOWN, 0.0, np.full(len(self.classes), 1 / len(self.classes)), weights)
        # Successive frames are far from independent, so their evidence is averaged, not multiplied.
        elapsed = frame.stamp - self._stamp
        kept = np.exp(-elapsed / MEMORY_SECONDS) if elapsed > 0 else 0.0
        self._logits = kept * self._logits + (1 - kept) * features[CLASS_LOGITS]
        self._stamp = frame.stamp
        probabilities = softmax(self._logits)
        best = int(probabilities.argmax())
        return Category(self.classes[best], float(probabilities[best]), probabilities, weights)
