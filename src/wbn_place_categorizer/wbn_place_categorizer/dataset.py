"""Labelled pictures in folders: DOMAIN/CLASS/IMAGE."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from placewise_core.errors import FileError
from placewise_core.images import list_images

DEFAULT_CLASSES = (
    *("bathroom", "bedroom", "kitchen", "living_room", "dining_room", "office", "conference_room"),
    *("classroom", "corridor", "staircase", "lobby", "outdoor"),
)


@dataclass(frozen=True)
class RoomImages:
    classes: list[str]
    domains: list[str]
    paths: list[Path]
    labels: np.ndarray  # an index into `classes` for each path
    sources: np.ndarray  # an index into `domains` for each path


def class_name(text: str) -> str:
    return re.sub(r"[\s-]+", "_", text.strip().lower())


def read_domains(folders: Sequence[Path], classes: Sequence[str] | None = None) -> RoomImages:
    """Each folder is a domain. With `classes`, pictures of other classes are left out."""
    found = []
    for source, folder in enumerate(folders):
        kinds = [path for path in sorted(folder.iterdir()) if path.is_dir() and not path.name.startswith(".")]
        images = [(image, class_name(kind.name), source) for kind in kinds for image in list_images(kind)]
        wanted = [item for item in images if classes is None or item[1] in classes]
        if not wanted:
            among = f" for any of {', '.join(classes)}" if classes else ""
            raise FileError(folder, f"holds no CLASS/IMAGE files{among}")
        found += wanted
    paths, names, sources = zip(*found, strict=True)
    present = [name for name in classes or sorted(set(names)) if name in names]
    labels = np.array([present.index(name) for name in names])
    domains = [folder.resolve().name for folder in folders]
    return RoomImages(present, domains, list(paths), labels, np.array(sources))
