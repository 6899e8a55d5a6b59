"""Pictures with their classes and domains."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

DEFAULT_CLASSES = (
    *("bathroom", "bedroom", "kitchen", "living_room", "dining_room", "office", "conference_room"),
    *("classroom", "corridor", "staircase", "lobby", "outdoor"),
)
UNKNOWN = "unknown"
UNLABELLED = -100  # the label that torch's losses ignore


class Picture(NamedTuple):
    path: Path
    kind: str | None  # its class; None if it is unlabelled
    domain: str

    @property
    def scene(self) -> str:
        """Pictures whose names agree up to `__` show one scene."""
        return self.path.stem.partition("__")[0]


@dataclass(frozen=True)
class RoomImages:
    pictures: list[Picture]
    classes: list[str]  # without UNKNOWN, whose label is the one after them
    domains: list[str]

    @classmethod
    def of(cls, pictures: Iterable[Picture], order: Sequence[str] | None = None) -> RoomImages:
        pictures = list(pictures)
        kinds = {picture.kind for picture in pictures if picture.kind} - {UNKNOWN}
        classes = [name for name in order or sorted(kinds) if name in kinds]
        return cls(pictures, classes, list(dict.fromkeys(picture.domain for picture in pictures)))

    def __len__(self) -> int:
        return len(self.pictures)

    @property
    def labels(self) -> np.ndarray:
        index = {name: label for label, name in enumerate([*self.classes, UNKNOWN])}
        return np.array([index[p.kind] if p.kind else UNLABELLED for p in self.pictures], int)

    @property
    def sources(self) -> np.ndarray:
        """An index into `domains` for each picture."""
        return np.array([self.domains.index(picture.domain) for picture in self.pictures], int)

    def split(self, share: float, target: str | None = None) -> tuple[RoomImages, RoomImages]:
        """For training and for validation, which takes the last scenes of each class in each domain.

        A random split would put neighbouring frames of a video on both sides. A `target` domain only trains.
        """
        cells = defaultdict(list)
        for picture in self.pictures:
            cells[picture.kind, picture.domain].append(picture)
        held_out = set()
        for (kind, domain), cell in cells.items():
            scenes = [list(scene) for _, scene in groupby(cell, lambda picture: picture.scene)]
            last = scenes[len(scenes) - int(share * len(scenes)) :] if kind and domain != target else []
            held_out |= {picture for scene in last for picture in scene}
        kept, rest = ([p for p in self.pictures if (p in held_out) == wanted] for wanted in (False, True))
        return RoomImages(kept, self.classes, self.domains), RoomImages(rest, self.classes, self.domains)


def class_name(text: str) -> str:
    return re.sub(r"[\s-]+", "_", text.strip().lower())


def class_names(listed: str | None) -> list[str] | None:
    """From a list separated by commas."""
    return list(dict.fromkeys(map(class_name, listed.split(",")))) if listed else None
