"""Recall on large maps, the time of a search, and what each keyframe takes."""

import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from placewise.bench.padding import padded
from sbow_localizer.maps.building import Sighting
from sbow_localizer.maps.keyframe_map import KeyframeMap
from sbow_localizer.maps.map_file import load_map, save_map
from sbow_localizer.retrieval.block_match import match_blocks
from sbow_localizer.retrieval.candidates import Retriever
from sbow_localizer.tracking.view import View, make_view

CHUNK = 16  # keyframes, which fit the processor's cache
Query = tuple[Sighting, int, int]  # with its true keyframe and the tolerance


def measure(real: KeyframeMap, size: int, queries: Sequence[Query], exhaustive: bool) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "large.map"
        save_map(padded(real, size, Path(folder)), path)
        large = load_map(path)
        detail = large.edges.size + large.corners.nbytes
        figures = {
            "Search data per keyframe": f"{(path.stat().st_size - detail) / size / 1000:.1f} KB",
            "Verification data per keyframe": f"{detail / size / 1000:.1f} KB",
        }
    retriever, seconds, right = Retriever(large), [], []
    views = [make_view(*sighting, large.projection) for sighting, _, _ in queries]
    for view, (_, truth, tolerance) in zip(views, queries, strict=True):
        start = time.perf_counter()
        found = retriever.find(view.descriptors, view.weights)
        seconds.append(time.perf_counter() - start)
        right.append(abs(found.keyframes[found.similarity.argmax()] - truth) <= tolerance)
    figures |= {
        "Search and re-ranking": f"{1000 * np.median(seconds):.1f} ms",
        "Recall": f"{100 * np.mean(right):.1f}",
    }
    if exhaustive:
        best = (_best_of_all(large, view) for view in views)
        right = [
            abs(each - truth) <= tolerance for each, (_, truth, tolerance) in zip(best, queries, strict=True)
        ]
        figures["Recall of an exhaustive search"] = f"{100 * np.mean(right):.1f}"
    return figures


def _best_of_all(large: KeyframeMap, view: View) -> int:
    chunks = (slice(start, start + CHUNK) for start in range(0, len(large.keyframes), CHUNK))
    matches = (
        match_blocks(view.descriptors, view.weights, large.descriptors[c], large.masks[c]) for c in chunks
    )
    return int(np.concatenate([each.similarity for each in matches]).argmax())
