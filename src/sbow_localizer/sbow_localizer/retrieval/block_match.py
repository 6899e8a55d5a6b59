"""Compares a view with keyframes. Each block of 2x2 patches may lie anywhere, if its neighbours agree.

So a match survives another lane, height, pitch and roll, which shift the parts of a picture differently.
"""

from typing import NamedTuple

import numpy as np

from placewise_core.inference.identity import GRID_COLUMNS, GRID_ROWS
from sbow_localizer.retrieval.descriptors import DIMENSIONS, STEP, unpack_levels

BLOCK_ROWS, BLOCK_COLUMNS = GRID_ROWS // 2, GRID_COLUMNS // 2
BLOCKS = BLOCK_ROWS * BLOCK_COLUMNS
POSITIONS = (GRID_ROWS + 1, GRID_COLUMNS + 1)  # of a block in the view, which it may overhang by a patch
NEIGHBOUR_WEIGHT = 0.4
LEAST_SCENE = 0.3  # of a picture


class BlockMatches(NamedTuple):
    similarity: np.ndarray  # of each keyframe; about 0.2 for unrelated pictures and 0.8 for the same one
    # Block rows x block columns x keyframes x POSITIONS: how well each block of a keyframe fits at each.
    volume: np.ndarray


def match_blocks(
    descriptors: np.ndarray, weights: np.ndarray, packed: np.ndarray, masks: np.ndarray
) -> BlockMatches:
    """`weights` say how much each patch of the view counts, and `masks` which patches show the scene."""
    levels = unpack_levels(packed)
    levels[~masks] = 0
    by_block = levels.reshape(-1, BLOCK_ROWS, 2, BLOCK_COLUMNS, 2, DIMENSIONS).transpose(1, 3, 0, 2, 4, 5)
    blocks = np.ascontiguousarray(by_block).reshape(-1, 4 * DIMENSIONS).astype(np.float32)
    scale = STEP / 2 / 4 / (1 + 2 * NEIGHBOUR_WEIGHT) ** 2
    padded = np.pad(descriptors * np.float32(scale), ((1, 1), (1, 1), (0, 0)))
    windows = [padded[row:, column:][: POSITIONS[0], : POSITIONS[1]] for row in (0, 1) for column in (0, 1)]
    products = blocks @ np.stack(windows, axis=2).reshape(-1, 4 * DIMENSIONS).T
    volume = _with_neighbours(products.reshape(BLOCK_ROWS, BLOCK_COLUMNS, len(packed), *POSITIONS))

    best_of_blocks = volume.reshape(BLOCKS, len(packed), -1).max(axis=2)
    of_keyframe = best_of_blocks.mean(axis=0) / masks.mean(axis=(1, 2)).clip(LEAST_SCENE)
    fits = volume.max(axis=(0, 1))
    fits = np.maximum(fits[:, 1:], fits[:, :-1])
    fits = np.maximum(fits[:, :, 1:], fits[:, :, :-1])
    counted = weights * masks
    of_view = (fits * counted).sum(axis=(1, 2)) / (counted.sum(axis=(1, 2)) + 1e-6)
    return BlockMatches((of_keyframe + of_view) / 2, volume)


def _with_neighbours(volume: np.ndarray) -> np.ndarray:
    """Adds how well the blocks around each fit at the positions around its own."""
    share = volume * np.float32(NEIGHBOUR_WEIGHT)
    volume[1:, :, :, 2:] += share[:-1, :, :, :-2]
    volume[:-1, :, :, :-2] += share[1:, :, :, 2:]
    np.multiply(volume, NEIGHBOUR_WEIGHT, out=share)
    volume[:, 1:, :, :, 2:] += share[:, :-1, :, :, :-2]
    volume[:, :-1, :, :, :-2] += share[:, 1:, :, :, 2:]
    return volume
