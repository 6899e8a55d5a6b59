"""From the pole head's output to a list of poles."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit

from placewise_core.frames import Frame
from placewise_core.inference.heads import Features, Head
from placewise_core.storage import FileFormat
from placewise_core.values import Pole

POLE_MODEL = FileFormat("pole model", 1)
SHIPPED_DETECTOR = Path(__file__).parent.parent / "models" / "poles.safetensors"
POLE_COLUMNS = "pole_columns"
MIN_SCORE = 0.05  # low enough to draw a whole precision-recall curve


def load_network(model: Path) -> Any:
    from placewise_core.inference.network import with_arrays
    from pole_nbv_planner.detection.network import PoleNetwork

    return with_arrays(PoleNetwork(), POLE_MODEL.load(model)[0])


def pick_poles(columns: np.ndarray, width: int, height: int, min_score: float = MIN_SCORE) -> list[Pole]:
    """The peaks of presence, best first."""
    presence, shift, top, bottom = columns
    padded = np.pad(presence, 1, constant_values=-np.inf)
    scores = expit(presence)
    peaks = np.flatnonzero((presence > padded[:-2]) & (presence >= padded[2:]) & (scores >= min_score))
    across = np.clip((np.arange(len(shift)) + 0.5 + shift) / len(shift), 0, 1)
    table = np.stack(
        [across * width, np.minimum(top, bottom) * height, np.maximum(top, bottom) * height, scores]
    )
    return [Pole(*row) for row in table.T[peaks[np.argsort(-presence[peaks])]].tolist()]


class PoleDetector:
    def __init__(self, model: Path | None = None) -> None:
        self.head = Head((POLE_COLUMNS,), model or SHIPPED_DETECTOR, load_network)
        POLE_MODEL.load(self.head.model)  # a wrong file fails here, before any conversion

    def detect(self, frame: Frame, features: Features) -> list[Pole]:
        return pick_poles(features[POLE_COLUMNS], frame.width, frame.height)
