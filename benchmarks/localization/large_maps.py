"""Large maps: a real one, padded with keyframes that are spliced from four of its own at random."""

import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from placewise_core.inference.identity import GRID_COLUMNS
from sbow_localizer.maps.blobs import Blobs, extended
from sbow_localizer.maps.building import Sighting
from sbow_localizer.maps.keyframe_map import KeyframeMap
from sbow_localizer.maps.map_file import load_map, save_map
from sbow_localizer.matching.grid_match import match_grids
from sbow_localizer.matching.inverted_file import InvertedFile
from sbow_localizer.matching.view import make_view
from sbow_localizer.tracking.candidates import find_candidates
from sbow_localizer.tracking.localizer import Localizer

STRIPS = 4
NO_PLACES = np.zeros(0, int)
Query = tuple[Sighting, int, int]  # with its true keyframe and the tolerance


def padded(real: KeyframeMap, size: int, scratch: Path) -> KeyframeMap:
    random, old = np.random.default_rng(0), real.keyframes
    extra = size - len(old)
    donors = random.integers(len(old), size=(extra, STRIPS)).repeat(GRID_COLUMNS // STRIPS, axis=1)
    columns = (np.arange(GRID_COLUMNS) + random.integers(-2, 3, (extra, 1))) % GRID_COLUMNS
    words = real.index.words()
    everyone = np.append(np.arange(len(old)), donors[:, 0])
    poses = np.outer(np.arange(size), [1.0, 0, 0])
    keyframes = replace(
        old,
        names=[f"{keyframe:06}.jpg" for keyframe in range(size)],
        sources=old.sources[everyone],
        poses=poses,
        pictures=Blobs(np.zeros(size + 1, int), np.zeros(0, np.uint8)),
    )
    return KeyframeMap(
        keyframes=keyframes,
        place_starts=np.arange(size),
        stations=poses.copy(),
        vocabulary=real.vocabulary,
        index=InvertedFile.build(
            np.concatenate([words, words[donors, :, columns].swapaxes(1, 2)]), len(real.vocabulary.words)
        ),
        descriptors=np.concatenate([real.descriptors, real.descriptors[donors, columns]]),
        poles=real.poles[everyone],
        edges=extended(real.edges, map(real.edges.__getitem__, donors[:, 0]), scratch),
        landmarks=real.landmarks[everyone],
    )


def measure(
    real: KeyframeMap, size: int, queries: dict[str, Sequence[Query]], exhaustive: bool
) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "large.map"
        save_map(padded(real, size, Path(folder)), path)
        start = time.perf_counter()
        large = load_map(path)
        localizer = Localizer(large)
        detail = large.edges.size + large.landmarks.nbytes
        figures = {
            "Opening": f"{time.perf_counter() - start:.2f} s",
            "Search data per keyframe": f"{(path.stat().st_size - detail) / size / 1000:.1f} KB",
            "Verification data per keyframe": f"{detail / size / 1000:.1f} KB",
            "Picture per keyframe": f"{real.keyframes.pictures.size / len(real.keyframes) / 1000:.1f} KB",
        }
    searches, updates = [], []
    for name, group in queries.items():
        right = []
        for sighting, truth, tolerance in group:
            view = make_view(*sighting, large.vocabulary, None)
            start = time.perf_counter()
            found = find_candidates(large, view, NO_PLACES)
            searches.append(time.perf_counter() - start)
            best = [found.keyframes[found.similarity.argmax()]]
            if exhaustive:
                chunks = np.array_split(large.descriptors, size // 64)
                best.append(
                    np.concatenate([match_grids(view.descriptors, c).similarity for c in chunks]).argmax()
                )
            right.append(np.abs(np.subtract(best, truth)) <= tolerance)
        figures[f"Recall, {name}: indexed / exhaustive"] = " / ".join(
            f"{100 * r:.1f}" for r in np.mean(right, axis=0)
        )
        for sighting, _, _ in group:
            start = time.perf_counter()
            localizer.update(*sighting)
            updates.append(time.perf_counter() - start)
    figures["Search and re-ranking, one core"] = f"{1000 * np.median(searches):.1f} ms"
    return figures | {"Whole localizer after the trunk, one core": f"{1000 * np.median(updates):.1f} ms"}
