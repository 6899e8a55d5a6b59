"""From the pole head's output to a list of poles."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit

from placewise_core.frames import Frame
from placewise_core.inference.heads import Features, Head
from placewise_core.storage import FileFormat
from placewise_core.values import Pole
from pole_nbv_planner.landmarks import quantize

POLE_MODEL = FileFormat("pole model", 1)
MODELS = Path(__file__).parent.parent / "models"
SHIPPED, SHIPPED_PAPER = MODELS / "poles.safetensors", MODELS / "poles-paper.safetensors"
POLE_COLUMNS, POLE_RANGES = "pole_columns", "pole_ranges"
MIN_SCORE = 0.05  # low enough to draw a whole precision-recall curve


def load_network(model: Path) -> Any:
    from placewise_core.inference.network import with_arrays
    from pole_nbv_planner.detection.multi_encoder import MultiEncoder
    from pole_nbv_planner.detection.network import ContextDetector

    arrays, details = POLE_MODEL.load(model)
    width = details["training"]["width"]
    return with_arrays(MultiEncoder(width) if width else ContextDetector(), arrays)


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
    def __init__(self, model: Path | None = None, preset: str | None = None) -> None:
        shipped = SHIPPED_PAPER if preset == "paper" else SHIPPED
        self.head = Head((POLE_COLUMNS, POLE_RANGES), model or shipped, load_network)
        POLE_MODEL.details(self.head.model)  # a wrong file fails here, before any conversion

    def detect(self, frame: Frame, features: Features) -> list[Pole]:
        """In pixels of the source. Where its lens or tilt slants a pole, `x` is that of the middle."""
        poles, pinhole = pick_poles(features[POLE_COLUMNS], 1, 1), frame.pinhole
        points = np.reshape(
            [(p.x, y) for p in poles for y in (p.y_top, (p.y_top + p.y_bottom) / 2, p.y_bottom)], (-1, 2)
        )
        if poles and (rectifier := frame.rectifier):
            points = rectifier.to_source(points)
        pixels = (points * [frame.width, frame.height]).reshape(-1, 3, 2).tolist()
        bearings = [pinhole.bearing(pole.x) if pinhole else math.nan for pole in poles]
        return [
            Pole(x, min(top, bottom), max(top, bottom), pole.score, bearing)
            for pole, bearing, ((_, top), (x, _), (_, bottom)) in zip(poles, bearings, pixels, strict=True)
        ]


def landmark_vector(features: Features) -> np.ndarray:
    return quantize(expit(features[POLE_RANGES]))
