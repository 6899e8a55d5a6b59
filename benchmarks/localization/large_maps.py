"""Recall on large maps, and what each keyframe takes."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from placewise.bench.padding import padded
from sbow_localizer.maps.building import Sighting
from sbow_localizer.maps.keyframe_map import KeyframeMap
from sbow_localizer.maps.map_file import load_map, save_map
from sbow_localizer.matching.grid_match import match_grids
from sbow_localizer.matching.view import make_view
from sbow_localizer.tracking.candidates import find_candidates

NO_PLACES = np.zeros(0, int)
Query = tuple[Sighting, int, int]  # with its true keyframe and the tolerance


def measure(
    real: KeyframeMap, size: int, queries: dict[str, Sequence[Query]], exhaustive: bool
) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "large.map"
        save_map(padded(real, size, Path(folder)), path)
        large = load_map(path)
        detail = large.edges.size + large.landmarks.nbytes
        figures = {
            "Search data per keyframe": f"{(path.stat().st_size - detail) / size / 1000:.1f} KB",
            "Verification data per keyframe": f"{detail / size / 1000:.1f} KB",
            "Picture per keyframe": f"{real.keyframes.pictures.size / len(real.keyframes) / 1000:.1f} KB",
        }
    for name, group in queries.items():
        right = []
        for sighting, truth, tolerance in group:
            view = make_view(*sighting, large.vocabulary, None)
            found = find_candidates(large, view, NO_PLACES)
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
    return figures
