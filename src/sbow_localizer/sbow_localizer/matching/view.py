"""A frame as the localizer compares it: as if the map's camera had taken it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from placewise_core.cameras import Camera
from placewise_core.frames import Frame
from placewise_core.inference.heads import LOCAL_FEATURES, PICTURE, Features
from placewise_core.values import Pole
from sbow_localizer.matching.corners import HEIGHT, WIDTH, edge_map
from sbow_localizer.matching.pole_match import pole_positions
from sbow_localizer.matching.vocabulary import Vocabulary, unit


@dataclass(frozen=True)
class Framing:
    """What the map's camera sees at fractions f of its picture, the frame shows at zoom * f + shift."""

    zoom: np.ndarray
    shift: np.ndarray
    is_same: bool = False

    @staticmethod
    @lru_cache(8)
    def between(map_camera: Camera | None, camera: Camera | None) -> Framing:
        """A camera that is unknown is taken to be the same."""
        if not (map_camera and camera):
            return Framing(np.ones(2), np.zeros(2), is_same=True)
        ours, theirs = np.array(map_camera.resized(1, 1)[:6]), np.array(camera.resized(1, 1)[:6])
        zoom = theirs[2:4] / ours[2:4]
        return Framing(zoom, theirs[4:] + 0.5 - zoom * (ours[4:] + 0.5), np.allclose(ours, theirs))

    def shows(self, points: np.ndarray) -> np.ndarray:
        """Which pixels of an edge map lie in both cameras' pictures."""
        fractions = points / [WIDTH, HEIGHT]
        both = np.hstack([fractions, self.zoom * fractions + self.shift])
        return np.minimum(both, 1 - both).min(axis=1) > 0

    def positions(self, across: np.ndarray) -> np.ndarray:
        return ((across - self.shift[0]) / self.zoom[0]).astype(np.float32)

    def grid(self, grid: np.ndarray) -> np.ndarray:
        if self.is_same:
            return grid
        for axis, size in enumerate(grid.shape[1::-1]):
            sources = self.zoom[axis] * (np.arange(size) + 0.5) + self.shift[axis] * size - 0.5
            weights = np.clip(1 - np.abs(sources[:, None] - np.arange(size)), 0, 1).astype(np.float32)
            grid = weights @ grid if axis == 0 else (weights @ grid.reshape(size, -1)).reshape(grid.shape)
        return unit(grid)

    def edges(self, edges: np.ndarray) -> np.ndarray:
        if self.is_same:
            return edges
        warp = np.column_stack([np.diag(self.zoom), self.shift * [WIDTH, HEIGHT] + (self.zoom - 1) / 2])
        return cv2.warpAffine(edges, warp, (WIDTH, HEIGHT), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


@dataclass(frozen=True)
class View:
    descriptors: np.ndarray
    edges: np.ndarray
    poles: np.ndarray
    framing: Framing


def make_view(
    frame: Frame, features: Features, poles: Sequence[Pole], vocabulary: Vocabulary, map_camera: Camera | None
) -> View:
    framing = Framing.between(map_camera, frame.pinhole)
    return View(
        framing.grid(vocabulary.describe(features[LOCAL_FEATURES])),
        framing.edges(edge_map(features[PICTURE])),
        framing.positions(pole_positions(poles, frame)),
        framing,
    )
