"""Random views and camera faults, for training and for testing what a robot's camera does to a model."""

from dataclasses import dataclass

import cv2
import numpy as np


@dataclass(frozen=True)
class ViewRange:
    sides: tuple[float, float]  # of a view, as a fraction of the picture's
    stretch: float  # largest factor by which the aspect changes
    roll: float  # radians
    keystone: tuple[float, float] = (0.0, 0.0)  # above 0, as from a low camera that looks up

    def draw(self, random: np.random.Generator) -> np.ndarray:
        """A homography from a view to its picture, both spanning -1 to 1. Half of the views are mirrored."""
        aspect = self.stretch ** random.uniform(-0.5, 0.5)
        size = np.minimum(random.uniform(*self.sides) * np.array([aspect, 1 / aspect]), self.sides[1])
        centre = random.uniform(-1, 1, 2) * np.abs(1 - size)
        size[0] *= random.choice([-1, 1])
        angle = random.uniform(-self.roll, self.roll)
        turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        affine = np.vstack([np.column_stack([turn * size, centre]), [0, 0, 1]])
        return affine @ np.array([[1, 0, 0], [0, 1, 0], [0, random.uniform(*self.keystone), 1]])


def warp(image: np.ndarray, view: np.ndarray, border: int = cv2.BORDER_REFLECT) -> np.ndarray:
    height, width = image.shape[:2]
    to_pixels = np.array([[width, 0, width - 1], [0, height, height - 1], [0, 0, 2]]) / 2
    inverse = to_pixels @ view @ np.linalg.inv(to_pixels)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(image, inverse, (width, height), flags=flags, borderMode=border)


def grey(image: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)


def motion_blur(image: np.ndarray, length: float) -> np.ndarray:
    """As when the robot turns. The length is a fraction of the width."""
    return cv2.blur(image, (round(length * image.shape[1] / 2) * 2 + 1, 3))


def with_noise(image: np.ndarray, deviation: float, random: np.random.Generator) -> np.ndarray:
    noise = deviation * random.standard_normal((*image.shape[:2], 1), np.float32)
    return (image + noise).clip(0, 255).astype(np.uint8)


def degrade(image: np.ndarray, random: np.random.Generator, longest_blur: float) -> np.ndarray:
    """Change exposure and colour, and turn some pictures grey, blurred or noisy."""
    gains = random.uniform(0.6, 1.3) * random.uniform(0.85, 1.15, 3)
    curves = np.linspace(0, 1, 256)[:, None, None] ** np.exp(random.uniform(-0.6, 0.5)) * gains
    image = cv2.LUT(image, (255 * curves.clip(0, 1)).astype(np.uint8))
    saturation = random.uniform(0.6, 1.3) if random.random() > 0.2 else 0
    image = cv2.addWeighted(image, saturation, grey(image), 1 - saturation, 0)
    if random.random() < 0.25:
        image = motion_blur(image, random.uniform(0, longest_blur))
    return with_noise(image, random.uniform(0, 15), random) if random.random() < 0.25 else image
