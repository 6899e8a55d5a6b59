"""Turns the trunk's patches into short descriptors, and packs those for a map."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from placewise_core.inference.identity import GRID_COLUMNS, GRID_ROWS

DIMENSIONS = 64
LEAST_DEVIATION = 0.05
WHITENING_POWER = 0.4  # 0.5 would whiten fully, and amplify the noise of weak axes
STEP = 0.335 / DIMENSIONS**0.5  # the best 16 even levels for a normal distribution
PACKED_SHAPE = (GRID_COLUMNS, GRID_ROWS * DIMENSIONS // 2)
HALF_TEXTURE = 2.0  # grey levels of deviation at which a patch counts half


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None] + 1e-9)


@dataclass(frozen=True)
class Projection:
    """From the trunk's channels to descriptors. It is fitted on a map's first drive."""

    whitening: np.ndarray  # channels x DIMENSIONS
    row_means: np.ndarray  # rows x 1 x DIMENSIONS, subtracted; zeros unless the map is from format 1

    @classmethod
    def fit(cls, features: Iterable[np.ndarray]) -> Projection:
        """From pictures of rows x columns x channels."""
        patches = np.concatenate(
            [_standardized(picture).reshape(-1, picture.shape[-1]) for picture in features]
        )
        variances, axes = np.linalg.eigh(patches.T @ patches / len(patches))
        whitening = axes[:, -DIMENSIONS:] / (variances[-DIMENSIONS:] + 1e-4) ** WHITENING_POWER
        return cls(whitening.astype(np.float32), np.zeros((GRID_ROWS, 1, DIMENSIONS), np.float32))

    def describe(self, features: np.ndarray) -> np.ndarray:
        """Unit descriptors, rows x columns x DIMENSIONS."""
        projected = _standardized(features).reshape(-1, features.shape[-1]) @ self.whitening
        return unit(projected.reshape(*features.shape[:2], -1) - self.row_means)


def pack(descriptors: np.ndarray) -> np.ndarray:
    """Four bits a value. A row of bytes holds a column of patches, with its upper half in the high bits."""
    levels = np.clip(np.floor(descriptors / STEP) + 8, 0, 15).astype(np.uint8)
    upper, lower = np.hsplit(levels.swapaxes(0, 1).reshape(GRID_COLUMNS, -1), 2)
    return upper << 4 | lower


def unpack_levels(packed: np.ndarray) -> np.ndarray:
    """Grids x rows x columns x DIMENSIONS, as odd integers in units of half a STEP."""
    levels = np.concatenate([packed >> 4, packed & 15], axis=-1).view(np.int8)
    return (levels + levels - 15).reshape(-1, GRID_COLUMNS, GRID_ROWS, DIMENSIONS).swapaxes(1, 2)


def unpack(packed: np.ndarray) -> np.ndarray:
    return unpack_levels(packed) * np.float32(STEP / 2)


def appearance_of(features: np.ndarray) -> np.ndarray:
    """What the descriptors leave out: the picture's mean patch, as a unit vector."""
    return unit(features.mean(axis=(0, 1)))


def texture(grey: np.ndarray) -> np.ndarray:
    """For each patch, from 0 where the picture is flat to 1."""
    samples = cv2.resize(grey, (8 * GRID_COLUMNS, 8 * GRID_ROWS), interpolation=cv2.INTER_LINEAR)
    deviation = samples.reshape(GRID_ROWS, 8, GRID_COLUMNS, 8).swapaxes(1, 2).reshape(-1, 64).std(axis=1)
    return (deviation / (deviation + HALF_TEXTURE)).reshape(GRID_ROWS, GRID_COLUMNS).astype(np.float32)


def view_similarity(first: np.ndarray, second: np.ndarray) -> float:
    """Of two grids of descriptors, patch by patch as they lie."""
    return float(np.vdot(first, second)) / (GRID_ROWS * GRID_COLUMNS)


def _standardized(features: np.ndarray) -> np.ndarray:
    """By each picture's own mean and deviation, which carry most of the light and the season."""
    centred = features - features.mean(axis=(-3, -2), keepdims=True)
    return centred / (np.sqrt((centred * centred).mean(axis=(-3, -2), keepdims=True)) + LEAST_DEVIATION)
