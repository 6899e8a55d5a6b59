"""Puts the keyframes of a further drive into a map."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from placewise_core.cameras import lifted
from placewise_core.geometry import Pose
from sbow_localizer.maps.blobs import Blobs, extended
from sbow_localizer.maps.keyframe_map import KeyframeMap
from sbow_localizer.maps.keyframes import NO_ROOM, Drive, Floor, check_size
from sbow_localizer.retrieval.shortlist import Shortlist


def joined(
    base: KeyframeMap,
    drive: KeyframeMap,
    floor: Floor,
    poses: np.ndarray,
    stations: np.ndarray,
    scratch: Path | None,
) -> KeyframeMap:
    """The drive's keyframes get these poses and stations on that floor. Those with NaN are left out."""
    old, new = base.keyframes, drive.keyframes
    kept = np.flatnonzero(np.isfinite(poses[:, 0] + stations))
    check_size(new.recordings[0], len(old) + len(kept))
    floors, cameras = (
        list(dict.fromkeys([*old.floors, floor])),
        list(dict.fromkeys(old.cameras + new.cameras)),
    )
    moves = [lifted(Pose(*poses[keyframe]).after(new.pose(keyframe).inverse())) for keyframe in kept.tolist()]

    def both(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.concatenate([first, second[kept].astype(first.dtype)])

    def both_blobs(first: Blobs, second: Blobs) -> Blobs:
        return extended(first, map(second.__getitem__, kept.tolist()), scratch)

    keyframes = replace(
        old,
        floors=floors,
        drives=[*old.drives, Drive(new.recordings[0], floors.index(floor))],
        cameras=cameras,
        names=old.names + [new.names[keyframe] for keyframe in kept],
        drive_ids=both(old.drive_ids, np.full(len(new), len(old.drives))),
        camera_ids=both(
            old.camera_ids, np.array([cameras.index(camera) for camera in new.cameras])[new.camera_ids]
        ),
        room_ids=both(old.room_ids, np.full(len(new), NO_ROOM)),
        poses=both(old.poses, poses),
        camera_poses=np.concatenate([old.camera_poses, moves @ new.camera_poses[kept]]),
        pictures=both_blobs(old.pictures, new.pictures),
        scans=both_blobs(old.scans, new.scans),
    )
    descriptors, masks = both(base.descriptors, drive.descriptors), both(base.masks, drive.masks)
    places = base.place_ids[-1] + 1 + np.unique(drive.place_ids[kept], return_inverse=True)[1]
    return replace(
        base,
        keyframes=keyframes,
        shortlist=Shortlist.build(descriptors, masks),
        place_ids=np.append(base.place_ids, places.astype(np.int32)),
        stations=both(base.stations, stations),
        descriptors=descriptors,
        masks=masks,
        appearance=both(base.appearance, drive.appearance),
        poles=both(base.poles, drive.poles),
        edges=both_blobs(base.edges, drive.edges),
        corners=both(base.corners, drive.corners),
    )
