"""The two values that pass between the node packages."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Pole:
    """In pixels of the source image."""

    x: float
    y_top: float
    y_bottom: float
    score: float


@dataclass(frozen=True)
class BeliefSummary:
    localized: bool
    confidence: float  # probability of the best candidate
    off_map: float  # probability of being nowhere on the map
