"""What the timings run on: a mapped drive and a later one, at any size and any length."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from placewise.bench.padding import padded
from placewise.sightings import Lookout
from placewise_core import serializing
from placewise_core.frames import Frame
from placewise_core.images import encode_jpeg
from placewise_core.recordings import Recording
from sbow_localizer.maps.building import build_map
from sbow_localizer.maps.map_file import load_map, save_map

Size = tuple[int, int]

SIZES: tuple[Size, ...] = ((320, 240), (640, 480), (1616, 1232))
VGA, KINDS = SIZES[1], ("raw", "JPEG")
MAPPED_FRAMES, QUERY_FRAMES = 200, 100
NOISE, QUALITY = 3.0, 90  # enlarged pictures would otherwise be unrealistically quick to decode


@dataclass
class Material:
    mapped: Recording
    later: Recording
    folder: Path
    device: str
    threads: int

    def __post_init__(self) -> None:
        self.frames = list(islice(self.later, QUERY_FRAMES))

    def map_file(self, keyframes: int = 0, preset: str = "default") -> Path:
        """Padded to that many keyframes, if it has fewer."""
        path = self.folder / f"{preset}-{keyframes}.map"
        if not path.exists() and keyframes:
            real: Any = load_map(self.map_file(0, preset))
            save_map(padded(real, max(keyframes, len(real.keyframes)), self.folder), path)
        elif not path.exists():
            sightings = islice(Lookout(self.device, preset).keyframes(self.mapped), MAPPED_FRAMES)
            save_map(build_map(self.mapped.name, sightings, preset=preset), path)
        return path


def enlarged(frame: Frame, size: Size) -> Frame:
    image = cv2.resize(frame.image, size)
    image = cv2.add(image, _noise(size), dtype=cv2.CV_8U)
    return replace(frame, image=image, source_size=None, camera=frame.camera and frame.camera.resized(*size))


def image_message(frame: Frame, size: Size, kind: str) -> Any:
    """As a bag gives it."""
    image = enlarged(frame, size).image
    message = (
        serializing.image(0, image) if kind == "raw" else serializing.jpeg(0, encode_jpeg(image, QUALITY))
    )
    return serializing.TYPES.deserialize_cdr(message.data, message.kind)


@cache
def _noise(size: Size) -> np.ndarray:
    return np.random.default_rng(0).normal(0, NOISE, (size[1], size[0], 3)).round().astype(np.int16)
