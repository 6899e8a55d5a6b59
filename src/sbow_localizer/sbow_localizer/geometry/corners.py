"""Follows a keyframe's corners into another picture, on edge maps that light and season change little."""

from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from placewise_core.inference.identity import EDGE_HEIGHT, EDGE_WIDTH

WIDTH, HEIGHT = EDGE_WIDTH, EDGE_HEIGHT
CORNERS = 150
CORNER_SPACING = 9
WINDOW = 15
MIN_CORRELATION = 0.7
BARE_CONTRAST, BARE_PIXELS = 2.5, 20  # grey levels, and pixels of 80x60
EDGE_QUALITY = 40  # of the JPEG in a map
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.05)
_SQUARE_ROOTS = np.sqrt(np.arange(256, dtype=np.float32))
_WINDOW_OFFSETS = (np.indices((8, 8)).reshape(2, -1).T * 2 - 7).astype(np.float32)


class Tracks(NamedTuple):
    ends: np.ndarray  # rows of x, y
    correlation: np.ndarray

    @property
    def found(self) -> np.ndarray:
        return self.correlation > MIN_CORRELATION


def grey_picture(picture: np.ndarray) -> np.ndarray:
    return cv2.resize(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), (WIDTH, HEIGHT))


def edge_map(grey: np.ndarray) -> np.ndarray:
    """The strength of edges against their surroundings. A window is the same whether it is lit or dark."""
    smooth = cv2.GaussianBlur(cv2.LUT(grey, _SQUARE_ROOTS), (5, 5), 0.8)
    strength = cv2.magnitude(cv2.Sobel(smooth, -1, 1, 0), cv2.Sobel(smooth, -1, 0, 1))
    surroundings = cv2.blur(strength, (WINDOW, WINDOW)) + (0.3 * cv2.mean(strength)[0] + 1e-3)
    return cv2.GaussianBlur(cv2.convertScaleAbs(strength / surroundings, alpha=70), (3, 3), 0)


def is_bare(grey: np.ndarray) -> bool:
    """Whether a picture has shading at most: no edge stands out from its noise."""
    small = cv2.resize(grey, (WIDTH // 4, HEIGHT // 4), interpolation=cv2.INTER_AREA).astype(np.float32)
    return bool(
        np.count_nonzero(np.abs(small - cv2.blur(small, (5, 5)))[2:-2, 2:-2] > BARE_CONTRAST) < BARE_PIXELS
    )


@lru_cache(32)  # a keyframe stays the best for many frames
def decode_edges(jpeg: bytes) -> np.ndarray:
    return np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_GRAYSCALE))


def find_corners(edges: np.ndarray, mask: np.ndarray | None = None) -> np.ndarray:
    """Rows of x, y, at most CORNERS."""
    corners = cv2.goodFeaturesToTrack(edges, CORNERS, 0.02, CORNER_SPACING, mask=mask, blockSize=5)
    return np.zeros((0, 2), np.float32) if corners is None else corners.reshape(-1, 2)


def track(
    source: np.ndarray, corners: np.ndarray, target: np.ndarray, guesses: np.ndarray, levels: int
) -> Tracks:
    """Each further level of the pyramid doubles how far from its guess a corner is found."""
    if not len(corners):
        return Tracks(guesses, np.zeros(0))
    ends, converged, _ = cv2.calcOpticalFlowPyrLK(
        source,
        target,
        corners,
        guesses.astype(np.float32),
        winSize=(WINDOW, WINDOW),
        maxLevel=levels,
        criteria=_STOP,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    correlation = np.einsum("ij,ij->i", _patches(source, corners), _patches(target, ends))
    return Tracks(ends, correlation * converged.ravel())


def _patches(edges: np.ndarray, centres: np.ndarray) -> np.ndarray:
    points = centres[:, None] + _WINDOW_OFFSETS
    patches = cv2.remap(edges, points[..., 0], points[..., 1], cv2.INTER_LINEAR).astype(np.float32)
    patches -= patches.mean(axis=1, keepdims=True)
    return patches / (np.linalg.norm(patches, axis=1, keepdims=True) + 1e-6)
