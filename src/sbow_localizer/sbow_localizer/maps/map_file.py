"""Saves and opens maps of any preset. docs/map-format.md is the schema that this file follows."""

from pathlib import Path
from typing import Any

import numpy as np

from placewise_core.cameras import Camera, Mount
from placewise_core.errors import FileError
from placewise_core.inference.identity import trunk_of
from placewise_core.optics import Optics
from placewise_core.storage import MAP_FILE, saved_version
from sbow_localizer.maps.blobs import Blobs
from sbow_localizer.maps.keyframe_map import KeyframeMap
from sbow_localizer.maps.keyframes import Drive, Floor, KeyframeCamera, Keyframes
from sbow_localizer.maps.migration import from_format_1
from sbow_localizer.paper.orb_map import OrbMap
from sbow_localizer.paper.tf_idf import TfIdfIndex
from sbow_localizer.retrieval.descriptors import Projection
from sbow_localizer.retrieval.shortlist import Shortlist

AnyMap = KeyframeMap | OrbMap
Fields = dict[str, Any]
BLOB_CONTENT = ".content"


def save_map(any_map: AnyMap, path: Path) -> None:
    keyframes = any_map.keyframes
    details = {
        "preset": any_map.preset,
        "floors": [
            {"name": f.name, "metric": f.is_metric, "anchored": f.is_anchored} for f in keyframes.floors
        ],
        "drives": [{"name": drive.name, "floor": drive.floor} for drive in keyframes.drives],
        "cameras": [
            {"view": view, "calibration": real.camera, "mount": real.mount}
            for view, real in keyframes.cameras
        ],
        "rooms": keyframes.room_names,
        "names": keyframes.names,
    }
    arrays = {
        "drive": keyframes.drive_ids,
        "camera": keyframes.camera_ids,
        "room": keyframes.room_ids,
        "base_pose": keyframes.poses,
        "camera_pose": keyframes.camera_poses,
        **_blob_arrays("picture", keyframes.pictures),
        **_blob_arrays("scan", keyframes.scans),
        **(_search_arrays(any_map) if isinstance(any_map, KeyframeMap) else _paper_arrays(any_map)),
    }
    MAP_FILE.save(path, arrays, details, trunk_of(any_map.preset))


def load_map(path: Path, preset: str | None = None) -> AnyMap:
    """With `preset`, a map of another is refused."""
    arrays, details = MAP_FILE.load(path, lazy_suffix=BLOB_CONTENT)
    try:
        if preset and details["preset"] != preset:
            raise FileError(
                path, f"was built with the preset {details['preset']}; this needs --preset {preset}"
            )
        if saved_version(path) == 1:
            arrays, details = from_format_1(arrays, details)
        keyframes = _keyframes(arrays, details)
        if details["preset"] == "paper":
            return _paper_map(keyframes, arrays)
        return _keyframe_map(details["preset"], keyframes, arrays)
    except (KeyError, TypeError) as error:
        raise FileError(path, f"is damaged: {error} is missing or malformed") from error


def _blob_arrays(name: str, blobs: Blobs) -> Fields:
    return {f"{name}.starts": blobs.starts, name + BLOB_CONTENT: blobs.whole()}


def _blobs(name: str, arrays: Fields) -> Blobs:
    return Blobs(arrays[f"{name}.starts"], arrays[name + BLOB_CONTENT])


def _search_arrays(keyframe_map: KeyframeMap) -> Fields:
    return {
        "whitening": keyframe_map.projection.whitening,
        "row_means": keyframe_map.projection.row_means,
        "shortlist.basis": keyframe_map.shortlist.basis.astype(np.float16),
        "shortlist.codes": keyframe_map.shortlist.codes.astype(np.float16),
        "place": keyframe_map.place_ids,
        "station": keyframe_map.stations,
        "descriptors": keyframe_map.descriptors,
        "mask": keyframe_map.masks,
        "appearance": keyframe_map.appearance,
        "poles": keyframe_map.poles,
        "corners": keyframe_map.corners,
        **_blob_arrays("edges", keyframe_map.edges),
    }


def _paper_arrays(orb_map: OrbMap) -> Fields:
    index = orb_map.index
    postings = {
        "index.weights": index.weights,
        "index.documents": index.documents,
        "index.starts": index.starts,
    }
    return {"vocabulary": orb_map.vocabulary, "poles": orb_map.poles, **postings}


def _keyframes(arrays: Fields, details: Fields) -> Keyframes:
    return Keyframes(
        floors=[Floor(floor["name"], floor["metric"], floor["anchored"]) for floor in details["floors"]],
        drives=[Drive(drive["name"], drive["floor"]) for drive in details["drives"]],
        cameras=[_keyframe_camera(camera) for camera in details["cameras"]],
        room_names=details["rooms"],
        names=details["names"],
        drive_ids=arrays["drive"],
        camera_ids=arrays["camera"],
        room_ids=arrays["room"],
        poses=arrays["base_pose"],
        camera_poses=arrays["camera_pose"],
        pictures=_blobs("picture", arrays),
        scans=_blobs("scan", arrays),
    )


def _keyframe_camera(fields: Fields) -> KeyframeCamera:
    view, calibration = (Camera.from_list(fields[name]) for name in ("view", "calibration"))
    return KeyframeCamera(view, Optics(calibration, Mount(*fields["mount"]) if fields["mount"] else None))


def _keyframe_map(preset: str, keyframes: Keyframes, arrays: Fields) -> KeyframeMap:
    return KeyframeMap(
        preset=preset,
        keyframes=keyframes,
        projection=Projection(arrays["whitening"], arrays["row_means"]),
        shortlist=Shortlist(*(arrays[f"shortlist.{name}"].astype(np.float32) for name in ("basis", "codes"))),
        place_ids=arrays["place"],
        stations=arrays["station"],
        descriptors=arrays["descriptors"],
        masks=arrays["mask"],
        appearance=arrays["appearance"],
        poles=arrays["poles"],
        edges=_blobs("edges", arrays),
        corners=arrays["corners"],
    )


def _paper_map(keyframes: Keyframes, arrays: Fields) -> OrbMap:
    index = TfIdfIndex(
        arrays["index.weights"], arrays["index.documents"], arrays["index.starts"], len(keyframes)
    )
    return OrbMap(keyframes, arrays["vocabulary"], index, arrays["poles"])
