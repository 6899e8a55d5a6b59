"""Training examples: random views of labelled pictures."""

from dataclasses import dataclass

import cv2
import numpy as np

from placewise_core.augment import ViewRange, degrade, warp
from placewise_core.decoding import read_image
from placewise_core.images import network_input
from placewise_core.inference.identity import INPUT_HEIGHT, INPUT_WIDTH
from pole_nbv_planner.detection.labels import LabelledImage, read_mask

FRAMING = ViewRange(sides=(0.6, 1.15), stretch=1.6, roll=0.04)
LONGEST_BLUR = 0.006
PIXELS = (INPUT_WIDTH, INPUT_HEIGHT, INPUT_HEIGHT)


@dataclass(frozen=True)
class Example:
    """At the size of the networks' input."""

    image: np.ndarray
    mask: np.ndarray  # 0 to 255
    poles: np.ndarray  # rows of x, top, bottom, as fractions


def load_example(item: LabelledImage) -> Example:
    image = read_image(item.image)
    poles = item.poles / [image.shape[1], image.shape[0], image.shape[0]]
    mask = np.zeros((INPUT_HEIGHT, INPUT_WIDTH), np.uint8)
    if item.mask:
        mask = network_input(255 * read_mask(item.mask))
    for x, top, bottom in () if item.mask else (poles * PIXELS).astype(int).tolist():
        cv2.line(mask, (x, top), (x, bottom), (255,), 3)
    return Example(network_input(image), mask, poles)


def viewed(example: Example, view: np.ndarray, random: np.random.Generator) -> Example:
    """The poles' ends are cut at the view's edges."""
    ends = 2 * example.poles[:, [[0, 1], [0, 2]]] - 1
    inverse = np.linalg.inv(view)
    ends = (ends @ inverse[:2, :2].T + inverse[:2, 2] + 1) / 2
    image, mask = (warp(part, view, cv2.BORDER_CONSTANT) for part in (example.image, example.mask))
    poles = np.column_stack([ends[..., 0].mean(axis=1), ends[..., 1].clip(0, 1)])
    return Example(degrade(image, random, LONGEST_BLUR), mask, poles)
