"""Builds a map of the default or the fast preset from one drive."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from tqdm import trange

from placewise_core.frames import Frame
from placewise_core.images import encode_jpeg
from placewise_core.inference.heads import LOCAL_FEATURES, PICTURE, Features
from placewise_core.inference.identity import GRID_COLUMNS, GRID_ROWS
from placewise_core.values import Pole
from sbow_localizer.maps.blobs import BlobWriter
from sbow_localizer.maps.keyframe_map import KeyframeMap
from sbow_localizer.maps.keyframes import KeyframeWriter
from sbow_localizer.maps.landmarks import find_landmarks
from sbow_localizer.matching.corners import EDGE_QUALITY, edge_map
from sbow_localizer.matching.grid_match import pack, view_similarity
from sbow_localizer.matching.inverted_file import InvertedFile
from sbow_localizer.matching.pole_match import pole_positions
from sbow_localizer.matching.view import Framing
from sbow_localizer.matching.vocabulary import Vocabulary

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
    writer, spool, edge_writer = (
        KeyframeWriter(name, keep_pictures, scratch, like.keyframes if like else None),
        BlobWriter(scratch),
        BlobWriter(scratch),
    )
    framing, pole_rows = Framing.between(None, None), []
    for frame, features, poles in sightings:
        framing = Framing.between(like.keyframes.camera if like else None, frame.pinhole)
        writer.add(frame)
        spool.append(features[LOCAL_FEATURES].astype(np.float16).tobytes())
        edge_writer.append(encode_jpeg(framing.edges(edge_map(features[PICTURE])), EDGE_QUALITY))
        pole_rows.append(framing.positions(pole_positions(poles, frame)))
    keyframes, edges = writer.finish(), edge_writer.finish()
    patches = spool.finish().content.view(np.float16).reshape(len(keyframes), GRID_ROWS, GRID_COLUMNS, -1)

    sample = np.linspace(0, len(patches) - 1, min(len(patches), VOCABULARY_PICTURES), dtype=int)
    vocabulary = (
        like.vocabulary if like else Vocabulary.fit(np.array(patches[sample], np.float32), WORDS[preset])
    )
    words, packed, place_starts, place_view = [], [], [], None
    for keyframe in trange(len(keyframes), desc="indexing", disable=None, leave=False):
        view = framing.grid(vocabulary.describe(np.array(patches[keyframe], np.float32)))
        words.append(vocabulary.quantize(view))
        packed.append(pack(view))
        if (
            place_view is None
            or keyframes.is_metric
            or view_similarity(view, place_view) < SAME_PLACE_SIMILARITY
        ):
            place_starts.append(keyframe)
            place_view = view
    return KeyframeMap(
        preset=preset,
        keyframes=keyframes,
        place_starts=np.array(place_starts),
        stations=keyframes.poses[: len(place_starts)],  # along a route, pose n is x = n
        vocabulary=vocabulary,
        index=InvertedFile.build(np.stack(words), len(vocabulary.words)),
        descriptors=np.stack(packed),
        poles=np.stack(pole_rows),
        edges=edges,
        landmarks=find_landmarks(keyframes, edges),
    )
