"""The two values that pass between the node packages."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Pole:
    """In pixels of the source image."""

    x: float
    y_top: float
    y_bottom: float
    score: float


CONFIDENT_SCORE = 0.5


def confident(poles: Iterable[Pole]) -> list[Pole]:
    return [pole for pole in poles if pole.score >= CONFIDENT_SCORE]


@dataclass(frozen=True)
class BeliefSummary:
    localized: bool
    confidence: float  # probability of the best candidate
    off_map: float  # probability of being nowhere on the map
