"""Brings the contents of an older map file up to the present format. The file itself is not changed."""

from typing import Any

import numpy as np

from placewise_core.cameras import UNDER_THE_CAMERA, Mount, lifted
from placewise_core.geometry import Pose
from placewise_core.inference.identity import GRID_COLUMNS, GRID_ROWS
from sbow_localizer.geometry.corners import CORNERS
from sbow_localizer.geometry.triangulation import fill_unknown
from sbow_localizer.maps.keyframes import NO_ROOM
from sbow_localizer.retrieval.shortlist import Shortlist

Fields = dict[str, Any]
# Format 1 kept a depth only if it was about this good, and not how good.
DEPTH_DEVIATION, RELATIVE_DEPTH_DEVIATION = 0.008, 0.03


def from_format_1(old: Fields, old_details: Fields) -> tuple[Fields, Fields]:
    """It has one floor, one level camera, planar poses and no scans."""
    (calibration, mount), count = old_details["keyframes.optics"], len(old_details["keyframes.names"])
    is_metric = old_details["keyframes.is_metric"]
    details = {
        "preset": old_details["preset"],
        "floors": [{"name": "", "metric": is_metric, "anchored": old_details["keyframes.is_anchored"]}],
        "drives": [{"name": name, "floor": 0} for name in old_details["keyframes.recordings"]],
        "cameras": [{"view": old_details["keyframes.camera"], "calibration": calibration, "mount": mount}],
        "rooms": [],
        "names": old_details["keyframes.names"],
    }
    on_base = Mount(*mount) if mount and is_metric else UNDER_THE_CAMERA
    if old_details["keyframes.camera"]:  # its pictures were levelled
        on_base = on_base._replace(roll=0, pitch=0)
    bases = np.array([lifted(Pose(*pose)) for pose in old["keyframes.poses"].tolist()])
    arrays = {
        "drive": old["keyframes.sources"],
        "camera": np.zeros(count, np.int32),
        "room": np.full(count, NO_ROOM, np.int32),
        "base_pose": old["keyframes.poses"],
        "camera_pose": bases @ on_base.matrix(is_optical=True),
        "picture.starts": old["keyframes.pictures.starts"],
        "picture.content": old["keyframes.pictures.content"],
        "scan.starts": np.zeros(count + 1, np.int64),
        "scan.content": np.zeros(0, np.uint8),
    }
    return old | arrays | ({} if details["preset"] == "paper" else _search_arrays(old, count)), details


def _search_arrays(old: Fields, count: int) -> Fields:
    place_ids = old["place_starts"].searchsorted(np.arange(count), side="right").astype(np.int32) - 1
    masks = np.ones((count, GRID_ROWS, GRID_COLUMNS), bool)
    shortlist = Shortlist.build(old["descriptors"], masks)
    landmarks, corners = old["landmarks"].astype(np.float32), np.full((count, CORNERS, 4), np.nan, np.float16)
    deviations = np.nan_to_num(DEPTH_DEVIATION + RELATIVE_DEPTH_DEVIATION * landmarks[..., 2], nan=np.inf)
    depths = fill_unknown(np.nan_to_num(landmarks[..., 2]), deviations)
    corners[:, : landmarks.shape[1]] = np.concatenate([landmarks[..., :2], depths], axis=-1)
    return {
        "whitening": old["vocabulary.whitening"],
        "row_means": old["vocabulary.row_means"],
        "shortlist.basis": shortlist.basis,
        "shortlist.codes": shortlist.codes,
        "place": place_ids,
        "station": old["stations"][place_ids, 0],
        "mask": masks,
        "appearance": np.zeros((count, len(old["vocabulary.whitening"])), np.float16),
        "corners": corners,
    }
