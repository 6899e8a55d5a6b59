"""The light and the season."""

from dataclasses import dataclass

Triple = tuple[float, float, float]


@dataclass(frozen=True)
class Condition:
    sky: Triple
    ambient: Triple
    sun: Triple
    sun_direction: Triple
    pixel_noise: float
    lamps_on: bool = False
    is_dark: bool = False  # lamps light their surroundings
    is_winter: bool = False


CONDITIONS = {
    "day": Condition((0.55, 0.72, 0.95), (0.55, 0.55, 0.6), (0.85, 0.82, 0.75), (0.4, 0.5, -0.8), 0.003),
    "dusk": Condition(
        (0.36, 0.24, 0.33), (0.22, 0.19, 0.3), (0.55, 0.25, 0.1), (-0.8, -0.5, -0.2), 0.012, True
    ),
    "night": Condition(
        (0.03, 0.04, 0.09), (0.06, 0.06, 0.09), (0.02, 0.02, 0.04), (-0.3, 0.6, -0.7), 0.015, True, True
    ),
    "winter": Condition(
        (0.78, 0.8, 0.84), (0.6, 0.63, 0.7), (0.35, 0.35, 0.38), (-0.7, 0.4, -0.4), 0.005, is_winter=True
    ),
}
