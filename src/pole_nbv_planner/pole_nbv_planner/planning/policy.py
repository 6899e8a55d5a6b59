"""The trained planner: from a landmark vector to the length of the next step."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np

from placewise_core.storage import FileFormat
from pole_nbv_planner.landmarks import LEVELS, RANGES
from pole_nbv_planner.planning.episodes import STEPS

PLANNER_MODEL = FileFormat("planner model", 1)
SHIPPED_PLANNER = Path(__file__).parent.parent / "models" / "planner.safetensors"
# There are so few vectors that the model file holds the network's answer to each, beside its weights.
EVERY_VECTOR = np.array(list(product(range(LEVELS), repeat=RANGES)), np.float32) / (LEVELS - 1)


class Policy:
    def __init__(self, values: np.ndarray, steps: Sequence[float] = STEPS) -> None:
        """`values` has a row for each of EVERY_VECTOR and a column for each step."""
        self._steps = np.array(steps)[values.argmax(axis=1)].reshape([LEVELS] * RANGES)

    @classmethod
    def load(cls, model: Path | None = None) -> Policy:
        arrays, details = PLANNER_MODEL.load(model or SHIPPED_PLANNER)
        return cls(arrays["values"], details["steps"])

    def __call__(self, vector: np.ndarray) -> float:
        return float(self._steps[tuple(np.rint(vector * (LEVELS - 1)).astype(int))])
