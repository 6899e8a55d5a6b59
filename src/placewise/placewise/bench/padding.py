"""Large maps: a real one, padded with keyframes that are spliced from four of its own at random."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from placewise_core.inference.identity import GRID_COLUMNS
from sbow_localizer.maps.blobs import Blobs, extended
from sbow_localizer.maps.keyframe_map import KeyframeMap
from sbow_localizer.retrieval.shortlist import Shortlist

STRIPS = 4


def padded(real: KeyframeMap, size: int, scratch: Path) -> KeyframeMap:
    """The new keyframes lie on a line that leads away from the real ones."""
    random, old = np.random.default_rng(0), real.keyframes
    extra = size - len(old)
    donors = random.integers(len(old), size=(extra, STRIPS)).repeat(GRID_COLUMNS // STRIPS, axis=1)
    columns = (np.arange(GRID_COLUMNS) + random.integers(-2, 3, (extra, 1))) % GRID_COLUMNS
    everyone = np.append(np.arange(len(old)), donors[:, 0])
    along = old.poses[:, 0].max() + 10 + np.arange(extra) * (0.5 if old.is_metric else 1)
    poses, camera_poses = old.poses[everyone], old.camera_poses[everyone]
    poses[len(old) :, :2] = camera_poses[len(old) :, :2, 3] = np.outer(along, [1, 0])
    keyframes = replace(
        old,
        names=[f"{keyframe:06}.jpg" for keyframe in range(size)],
        drive_ids=old.drive_ids[everyone],
        camera_ids=old.camera_ids[everyone],
        room_ids=old.room_ids[everyone],
        poses=poses,
        camera_poses=camera_poses,
        pictures=Blobs.empty(size),
        scans=Blobs.empty(size),
    )
    descriptors, masks = (
        np.concatenate([real.descriptors, real.descriptors[donors, columns]]),
        real.masks[everyone],
    )
    return replace(
        real,
        keyframes=keyframes,
        shortlist=Shortlist.build(descriptors, masks),
        place_ids=np.arange(size, dtype=np.int32),
        stations=np.arange(size, dtype=float),
        descriptors=descriptors,
        masks=masks,
        appearance=real.appearance[everyone],
        poles=real.poles[everyone],
        edges=extended(real.edges, map(real.edges.__getitem__, donors[:, 0]), scratch),
        corners=real.corners[everyone],
    )
