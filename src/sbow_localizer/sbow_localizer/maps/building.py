"""Builds a map of the default or the fast preset from one drive."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits
from tqdm import trange

from placewise_core.cameras import planar
from placewise_core.frames import Frame
from placewise_core.images import encode_jpeg
from placewise_core.inference.heads import LOCAL_FEATURES, PICTURE, Features
from placewise_core.inference.identity import GRID_COLUMNS, GRID_ROWS
from placewise_core.threads import ahead
from placewise_core.values import Pole
from sbow_localizer.maps.blobs import BlobWriter
from sbow_localizer.maps.keyframe_map import KeyframeMap
from sbow_localizer.maps.keyframes import Keyframes, KeyframeWriter
from sbow_localizer.maps.landmarks import LandmarkFinder
from sbow_localizer.matching.corners import EDGE_QUALITY, edge_map
from sbow_localizer.matching.grid_match import pack, view_similarity
from sbow_localizer.matching.inverted_file import InvertedFile
from sbow_localizer.matching.pole_match import pole_positions
from sbow_localizer.matching.view import Framing
from sbow_localizer.matching.vocabulary import DIMENSIONS, Vocabulary

Sighting = tuple[Frame, Features, Sequence[Pole]]
SAME_PLACE_SIMILARITY = 0.75
VOCABULARY_PICTURES = 300
WORDS = {"default": 2048, "fast": 512}


def build_map(
    name: str,
    sightings: Iterable[Sighting],
    keep_pictures: bool = True,
    scratch: Path | None = None,
    like: KeyframeMap | None = None,
    preset: str = "default",
) -> KeyframeMap:
    """Every sighting becomes a keyframe. With `like`, they get that map's vocabulary, camera and mount."""
    writer = KeyframeWriter(name, keep_pictures, scratch, like.keyframes if like else None)
    edges, finder = BlobWriter(scratch), LandmarkFinder()
    framing, pole_rows = Framing.between(None, None), []
    with closing(BlobWriter(scratch)) as spool:
        for frame, features, poles in sightings:
            writer.add(frame)
            framing = Framing.between(writer.camera, frame.pinhole)
            spool.append(features[LOCAL_FEATURES].astype(np.float16).tobytes())
            edges.append(jpeg := encode_jpeg(framing.edges(edge_map(features[PICTURE])), EDGE_QUALITY))
            finder.add(jpeg, writer.camera, frame.true_pose and frame.true_pose.after(planar(frame.mount)))
            pole_rows.append(framing.positions(pole_positions(poles, frame)))
        keyframes = writer.finish()

        def patches(keyframe: int) -> np.ndarray:
            return (
                np.frombuffer(spool[keyframe], np.float16)
                .astype(np.float32)
                .reshape(GRID_ROWS, GRID_COLUMNS, -1)
            )

        sample = np.linspace(0, len(keyframes) - 1, min(len(keyframes), VOCABULARY_PICTURES), dtype=int)
        vocabulary = like.vocabulary if like else Vocabulary.fit(map(patches, sample), WORDS[preset])
        numbers = trange(len(keyframes), desc="indexing", disable=None, leave=False)
        views = ahead(framing.grid(vocabulary.describe(patches(keyframe))) for keyframe in numbers)
        words, packed, place_starts = _index(views, vocabulary, keyframes)
    return KeyframeMap(
        preset=preset,
        keyframes=keyframes,
        place_starts=np.array(place_starts),
        stations=keyframes.poses[: len(place_starts)],  # along a route, pose n is x = n
        vocabulary=vocabulary,
        index=InvertedFile.build(words, len(vocabulary.words)),
        descriptors=packed,
        poles=np.stack(pole_rows),
        edges=edges.finish(),
        landmarks=finder.finish(),
    )


def _index(
    views: Iterable[np.ndarray], vocabulary: Vocabulary, keyframes: Keyframes
) -> tuple[np.ndarray, np.ndarray, list[int]]:
    """Each view's words and packed grid, and the keyframes at which a new place starts."""
    words = np.empty((len(keyframes), GRID_ROWS, GRID_COLUMNS), np.int16)
    packed = np.empty((len(keyframes), GRID_COLUMNS, GRID_ROWS * DIMENSIONS // 2), np.uint8)
    place_starts, place_view = [], None
    with threadpool_limits(1, "blas"):
        for keyframe, view in enumerate(views):
            words[keyframe], packed[keyframe] = vocabulary.quantize(view), pack(view)
            if (
                place_view is None
                or keyframes.is_metric
                or view_similarity(view, place_view) < SAME_PLACE_SIMILARITY
            ):
                place_starts.append(keyframe)
                place_view = view
    return words, packed, place_starts
