"""Builds a map of the default or the fast preset from one drive."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
from tqdm import trange

from placewise_core.frames import Frame
from placewise_core.images import encode_jpeg
from placewise_core.inference.heads import LOCAL_FEATURES, PICTURE, Features
from placewise_core.inference.identity import GRID_COLUMNS, GRID_ROWS
from placewise_core.values import Pole
from sbow_localizer.geometry.corners import EDGE_QUALITY, decode_edges, edge_map, grey_picture
from sbow_localizer.maps.blobs import BlobWriter
from sbow_localizer.maps.keyframe_map import KeyframeMap
from sbow_localizer.maps.keyframes import KeyframeWriter
from sbow_localizer.maps.points import PointFinder
from sbow_localizer.maps.static_parts import scene_masks
from sbow_localizer.retrieval.descriptors import (
    PACKED_SHAPE,
    Projection,
    appearance_of,
    pack,
    view_similarity,
)
from sbow_localizer.retrieval.pole_match import pole_positions
from sbow_localizer.retrieval.shortlist import Shortlist

Sighting = tuple[Frame, Features, Sequence[Pole]]
SAME_PLACE_SIMILARITY = 0.75
FITTED_PICTURES = 300


def build_map(
    name: str,
    sightings: Iterable[Sighting],
    keep_pictures: bool = True,
    scratch: Path | None = None,
    like: KeyframeMap | None = None,
    preset: str = "default",
) -> KeyframeMap:
    """Every sighting becomes a keyframe. With `like`, they get that map's kind of descriptors."""
    writer, edge_writer = KeyframeWriter(name, keep_pictures, scratch), BlobWriter(scratch)
    pole_rows, appearances = [], []
    with closing(BlobWriter(scratch)) as spool:
        for frame, features, poles in sightings:
            writer.add(frame, features[PICTURE])
            spool.append(features[LOCAL_FEATURES].astype(np.float16).tobytes())
            edge_writer.append(encode_jpeg(edge_map(grey_picture(features[PICTURE])), EDGE_QUALITY))
            pole_rows.append(pole_positions(poles, frame))
            appearances.append(appearance_of(features[LOCAL_FEATURES]).astype(np.float16))
        keyframes, edges = writer.finish(), edge_writer.finish()

        def patches(keyframe: int) -> np.ndarray:
            return (
                np.frombuffer(spool[keyframe], np.float16)
                .astype(np.float32)
                .reshape(GRID_ROWS, GRID_COLUMNS, -1)
            )

        sample = np.linspace(0, len(keyframes) - 1, min(len(keyframes), FITTED_PICTURES), dtype=int)
        projection = like.projection if like else Projection.fit(map(patches, sample))
        numbers = trange(len(keyframes), desc="describing", disable=None, leave=False)
        grids = (projection.describe(patches(keyframe)) for keyframe in numbers)
        descriptors, place_ids = _packed_with_places(grids, len(keyframes), keyframes.is_metric)

    def edges_of(keyframe: int) -> np.ndarray:
        return decode_edges(edges[keyframe])

    masks = scene_masks(descriptors, edges_of, place_ids)
    camera_poses, corners = PointFinder(keyframes, descriptors, masks, edges_of).find()
    return KeyframeMap(
        preset=preset,
        keyframes=replace(keyframes, camera_poses=camera_poses),
        projection=projection,
        shortlist=Shortlist.build(descriptors, masks),
        place_ids=place_ids,
        stations=place_ids.astype(float),
        descriptors=descriptors,
        masks=masks,
        appearance=np.stack(appearances),
        poles=np.stack(pole_rows),
        edges=edges,
        corners=corners.astype(np.float16),
    )


def _packed_with_places(
    grids: Iterable[np.ndarray], count: int, is_metric: bool
) -> tuple[np.ndarray, np.ndarray]:
    packed, place_ids = np.empty((count, *PACKED_SHAPE), np.uint8), np.empty(count, np.int32)
    place, first_view = -1, None
    for keyframe, grid in enumerate(grids):
        if first_view is None or is_metric or view_similarity(grid, first_view) < SAME_PLACE_SIMILARITY:
            place, first_view = place + 1, grid
        packed[keyframe], place_ids[keyframe] = pack(grid), place
    return packed, place_ids
