"""Saves and opens maps of any preset. A field's name in the file is its path in the dataclasses."""

from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, get_type_hints

import numpy as np

from placewise_core.cameras import Camera, Mount
from placewise_core.errors import FileError
from placewise_core.inference.identity import trunk_of
from placewise_core.optics import Optics
from placewise_core.storage import MAP_FILE
from sbow_localizer.maps.keyframe_map import KeyframeMap
from sbow_localizer.paper.orb_map import OrbMap

AnyMap = KeyframeMap | OrbMap
BLOB_CONTENT = ".content"


def save_map(any_map: AnyMap, path: Path) -> None:
    values = dict(_flatten(any_map))
    arrays = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
    details = {name: value for name, value in values.items() if name not in arrays}
    MAP_FILE.save(path, arrays, details, trunk_of(any_map.preset))


def load_map(path: Path, preset: str | None = None) -> AnyMap:
    """With `preset`, a map of another is refused."""
    arrays, details = MAP_FILE.load(path, lazy_suffix=BLOB_CONTENT)
    if preset and details["preset"] != preset:
        raise FileError(path, f"was built with the preset {details['preset']}; this needs --preset {preset}")
    calibration, mount = details["keyframes.optics"]
    details["keyframes.camera"] = _camera(details["keyframes.camera"])
    details["keyframes.optics"] = Optics(_camera(calibration), mount and Mount(*mount))
    return _inflate(OrbMap if details["preset"] == "paper" else KeyframeMap, arrays | details)


def _camera(values: list | None) -> Camera | None:
    return Camera._make(tuple(v) if isinstance(v, list) else v for v in values) if values else None


def _flatten(record: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for field in fields(record):
        value = getattr(record, field.name)
        if is_dataclass(value):
            yield from _flatten(value, f"{prefix}{field.name}.")
        else:
            yield prefix + field.name, value


def _inflate(kind: Any, values: dict[str, Any], prefix: str = "") -> Any:
    hints = get_type_hints(kind)
    return kind(
        *(
            _inflate(hint, values, f"{prefix}{name}.") if is_dataclass(hint) else values[prefix + name]
            for name, hint in hints.items()
        )
    )
