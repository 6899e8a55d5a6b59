"""Describes the trained heads that sit on the trunk, without importing torch."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

# For one frame: each head's outputs by name, and the entries below.
Features = dict[str, np.ndarray]
LOCAL_FEATURES = "local_features"  # rows x columns x channels
PICTURE = "picture"  # as the networks saw it
COARSE = "coarse"  # that picture in 16x12 pixels


@dataclass(frozen=True)
class Head:
    outputs: tuple[str, ...]
    model: Path
    # From the model file to a torch module that maps TrunkFeatures to a tuple of the outputs.
    build: Callable[[Path], Any]
