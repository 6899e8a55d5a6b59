"""A map: keyframes with their poses, and what is needed to search them."""

from __future__ import annotations

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from placewise_core.geometry import Camera, Pose
from placewise_core.storage import FileFormat
from sbow_localizer.inverted_file import InvertedFile
from sbow_localizer.vocabulary import Vocabulary

MAP_FILE = FileFormat("map", 1)
ARRAYS = ("sources", "poses", "place_starts", "descriptors", "pictures", "picture_starts")


@dataclass(frozen=True)
class KeyframeMap:
    is_metric: bool  # otherwise a route map, with keyframe n at x = n
    camera: Camera | None
    recordings: list[str]
    names: list[str]
    sources: np.ndarray  # each keyframe's index in `recordings`
    poses: np.ndarray  # rows of x, y, yaw
    place_starts: np.ndarray  # a place is a run of keyframes that show the same view
    descriptors: np.ndarray  # packed grids
    pictures: np.ndarray  # JPEG files, end to end
    picture_starts: np.ndarray
    vocabulary: Vocabulary
    index: InvertedFile

    def __len__(self) -> int:
        return len(self.names)

    @property
    def frame_id(self) -> str:
        return "map" if self.is_metric else "route"

    def pose(self, keyframe: int) -> Pose:
        return Pose(*self.poses[keyframe].tolist())

    def recording(self, keyframe: int) -> str:
        return self.recordings[self.sources[keyframe]]

    def picture(self, keyframe: int) -> bytes:
        """A JPEG file; empty if the map was built without pictures."""
        return self.pictures[self.picture_starts[keyframe] : self.picture_starts[keyframe + 1]].tobytes()

    def save(self, path: Path) -> None:
        arrays = {name: getattr(self, name) for name in ARRAYS} | vars(self.vocabulary) | vars(self.index)
        details = {name: getattr(self, name) for name in ("is_metric", "camera", "recordings", "names")}
        MAP_FILE.save(path, arrays, details)

    @classmethod
    def load(cls, path: Path) -> KeyframeMap:
        arrays, details = MAP_FILE.load(path)
        camera = details.pop("camera")
        return cls(
            camera=Camera(*camera) if camera else None,
            vocabulary=Vocabulary(*(arrays[field.name] for field in fields(Vocabulary))),
            index=InvertedFile(*(arrays[field.name] for field in fields(InvertedFile))),
            **(details | {name: arrays[name] for name in ARRAYS}),
        )
