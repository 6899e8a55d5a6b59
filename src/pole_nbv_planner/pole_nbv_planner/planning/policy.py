"""The trained planner: from a landmark vector to the length of the next step."""

from itertools import product
from pathlib import Path

import numpy as np

from placewise_core.storage import FileFormat
from pole_nbv_planner.landmarks import LEVELS, RANGES

PLANNER_MODEL = FileFormat("planner model", 1)
SHIPPED_PLANNER = Path(__file__).parent.parent / "models" / "planner.safetensors"
STEPS = (0.5, 1.0, 2.0, 4.0)  # metres
# There are so few vectors that the model file holds the network's answer to each, beside its weights.
EVERY_VECTOR = np.array(list(product(range(LEVELS), repeat=RANGES)), np.float32) / (LEVELS - 1)


class Policy:
    def __init__(self, model: Path | None = None) -> None:
        arrays, details = PLANNER_MODEL.load(model or SHIPPED_PLANNER)
        self._steps = np.array(details["steps"])[arrays["values"].argmax(axis=1)].reshape([LEVELS] * RANGES)

    def __call__(self, vector: np.ndarray) -> float:
        return float(self._steps[tuple(np.rint(vector * (LEVELS - 1)).astype(int))])
