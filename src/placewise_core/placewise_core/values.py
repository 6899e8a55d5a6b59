"""The values that pass between the node packages."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum


@dataclass(frozen=True)
class Pole:
    """In pixels of the source image."""

    x: float
    y_top: float
    y_bottom: float
    score: float
    bearing: float = math.nan  # radians to the left of the optical axis; needs a calibration


CONFIDENT_SCORE = 0.5


def confident(poles: Iterable[Pole]) -> list[Pole]:
    return [pole for pole in poles if pole.score >= CONFIDENT_SCORE]


class Reason(str, Enum):
    """Why a frame is `localized`, for the first two, or `searching`."""

    MATCHED = "matched"
    ODOMETRY = "odometry"
    BLANK = "blank"
    FROZEN = "frozen"
    CARRIED = "carried"
    CONTRADICTED = "contradicted"
    REFUTED = "refuted"
    DRIFTED = "drifted"
    UNMAPPED = "unmapped"
    AMBIGUOUS = "ambiguous"
    LOOKALIKE = "lookalike"
    IMPRECISE = "imprecise"
    CALIBRATION = "calibration"


@dataclass(frozen=True)
class BeliefSummary:
    localized: bool
    confidence: float  # probability of the best candidate
    off_map: float  # probability of being nowhere on the map
    match: float = 0.0  # how well this view alone fits that candidate, from 0 to 1
    entropy: float = 0.0  # of the belief over places, in nats
    deviation: float = math.inf  # of its position, in metres; infinite if the map cannot refine one
    route_bearing: float = 0.0  # radians to the left, to the mapped route a little way ahead of it
    reason: str = ""  # one word for why it is localized or not
    verified: bool = False  # by enough to seed AMCL or end a search; never for a fix that odometry bridges
