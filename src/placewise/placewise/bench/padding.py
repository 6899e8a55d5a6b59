"""Large maps: a real one, padded with keyframes that are spliced from four of its own at random."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from placewise_core.inference.identity import GRID_COLUMNS
from sbow_localizer.maps.blobs import Blobs, extended
from sbow_localizer.maps.keyframe_map import KeyframeMap
from sbow_localizer.matching.inverted_file import InvertedFile

STRIPS = 4


def padded(real: KeyframeMap, size: int, scratch: Path) -> KeyframeMap:
    """The new keyframes lie on a line that leads away from the real ones."""
    random, old = np.random.default_rng(0), real.keyframes
    extra = size - len(old)
    donors = random.integers(len(old), size=(extra, STRIPS)).repeat(GRID_COLUMNS // STRIPS, axis=1)
    columns = (np.arange(GRID_COLUMNS) + random.integers(-2, 3, (extra, 1))) % GRID_COLUMNS
    words, everyone = real.index.words(), np.append(np.arange(len(old)), donors[:, 0])
    along = old.poses[:, 0].max() + (1 + np.arange(extra)) * (0.5 if old.is_metric else 1)
    poses = np.vstack([old.poses, np.outer(along, [1.0, 0, 0])])
    keyframes = replace(
        old,
        names=[f"{keyframe:06}.jpg" for keyframe in range(size)],
        sources=old.sources[everyone],
        poses=poses,
        pictures=Blobs(np.zeros(size + 1, int), np.zeros(0, np.uint8)),
    )
    all_words = np.concatenate([words, words[donors, :, columns].swapaxes(1, 2)])
    return replace(
        real,
        keyframes=keyframes,
        place_starts=np.arange(size),
        stations=poses.copy(),
        index=InvertedFile.build(all_words, len(real.vocabulary.words)),
        descriptors=np.concatenate([real.descriptors, real.descriptors[donors, columns]]),
        poles=real.poles[everyone],
        edges=extended(real.edges, map(real.edges.__getitem__, donors[:, 0]), scratch),
        landmarks=real.landmarks[everyone],
    )
