"""Procedural textures, so that a world needs no downloads."""

from dataclasses import dataclass

import cv2
import numpy as np

PIXELS_PER_METRE = 48
STOREY = 3.0
# Colours are BGR.
WALLS = [(70, 90, 170), (150, 190, 215), (200, 205, 210), (110, 130, 150), (170, 160, 130), (120, 170, 205)]
PAINTS = [(50, 50, 170), (130, 80, 30), (60, 110, 40), (30, 150, 220), (60, 55, 55), (120, 50, 110)]
SIGNS = ["CAFE", "BOOKS", "BAKERY", "POST", "HOTEL", "MARKET", "CYCLES", "MUSIC", "BANK", "FLOWERS", "TOOLS"]


@dataclass(frozen=True)
class Facade:
    colour: np.ndarray
    glow: np.ndarray  # the windows that are lit after dark


def grain(random: np.random.Generator, height: int, width: int, colour: tuple[float, ...]) -> np.ndarray:
    """A colour with blotches at several scales."""
    layers = [
        cv2.resize(random.normal(size=(height // s + 2, width // s + 2)), (width, height)) for s in (2, 9, 60)
    ]
    return np.clip(np.multiply(colour, 1 + 0.035 * np.sum(layers, axis=0)[..., None]), 0, 255).astype(
        np.uint8
    )


def facade(random: np.random.Generator, width: float, storeys: int) -> Facade:
    height = storeys * STOREY
    colour = grain(random, _pixels(height), _pixels(width), WALLS[random.integers(len(WALLS))])
    glow = np.zeros_like(colour)
    paint = PAINTS[random.integers(len(PAINTS))]

    def panel(
        image: np.ndarray, x: float, up: float, size: tuple[float, float], fill: tuple, line: int = -1
    ) -> None:
        corners = [(_pixels(x + s * size[0] / 2), _pixels(height - up + s * size[1] / 2)) for s in (-1, 1)]
        cv2.rectangle(image, corners[0], corners[1], fill, line)

    course = int(random.choice([9, 20, _pixels(STOREY)]))
    colour[::course] = colour[::course] * 0.75
    panel(colour, width / 2, height - 0.15, (width, 0.3), paint)
    bays = max(2, int(width / random.uniform(1.5, 2.8)))
    window = (width / bays * random.uniform(0.4, 0.8), random.uniform(1.0, 1.8))
    door = random.integers(bays)
    for storey, bay in np.ndindex(storeys, bays):
        x, up = (bay + 0.5) * width / bays, storey * STOREY + 1.45
        if (storey, bay) == (0, door):
            panel(colour, x, 1.1, (1.2, 2.2), paint)
            continue
        panel(colour, x, up, window, (105, 85, 65))
        if random.random() < 0.4:
            panel(glow, x, up, window, (70, 150, 200))
        for image, frame in ((colour, (225, 225, 225)), (glow, (0, 0, 0))):
            panel(image, x, up, window, frame, 3)
            panel(image, x, up, (0.04, window[1]), frame)
    if random.random() < 0.6:
        text = str(random.choice(SIGNS))
        panel(colour, width / 2, 2.85, (width * 0.8, 0.8), paint)
        left = (_pixels(width) - cv2.getTextSize(text, cv2.FONT_HERSHEY_DUPLEX, 1.2, 2)[0][0]) // 2
        cv2.putText(colour, text, (left, _pixels(height - 2.6)), cv2.FONT_HERSHEY_DUPLEX, 1.2, (245,) * 3, 2)
    return Facade(colour, glow)


def plaster(
    random: np.random.Generator,
    width: float,
    height: float,
    colour: tuple[float, ...] = WALLS[2],
    skirting: bool = False,
) -> np.ndarray:
    wall = cv2.GaussianBlur(grain(random, _pixels(height), _pixels(width), colour), (0, 0), 2)
    if skirting:
        wall[-_pixels(0.12) :] = wall[-_pixels(0.12) :] // 2
    return wall


def tiles(random: np.random.Generator, side: float) -> np.ndarray:
    colour = tuple(random.uniform(90, 190) + random.uniform(-25, 25, 3))
    floor, pitch = grain(random, _pixels(side), _pixels(side), colour), _pixels(random.uniform(0.3, 0.7))
    for joints in (floor[::pitch], floor[:, ::pitch]):
        joints //= 2
    return floor


def notice(random: np.random.Generator, width: float, height: float) -> np.ndarray:
    """A poster with a few blocks of colour and a word."""
    rows, columns = 3 * _pixels(height), 3 * _pixels(width)
    poster = np.full((rows, columns, 3), random.integers(120, 255, 3), np.uint8)
    for _ in range(5):
        x, y, size = random.integers([columns, rows, rows // 3]).tolist()
        paint = PAINTS[random.integers(len(PAINTS))]
        if random.random() < 0.5:
            cv2.circle(poster, (x, y), size + 5, paint, -1)
        else:
            cv2.rectangle(poster, (x - size, y - 10), (x + size, y + size), paint, -1)
    cv2.putText(poster, str(random.choice(SIGNS)), (8, 28), cv2.FONT_HERSHEY_DUPLEX, 0.8, (20, 20, 20), 2)
    return cv2.rectangle(poster, (0, 0), (columns - 1, rows - 1), (40, 40, 40), 5)


def _pixels(metres: float) -> int:
    return round(metres * PIXELS_PER_METRE)
