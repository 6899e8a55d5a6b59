"""A video file."""

import logging
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from placewise_core.decoding import TOO_LARGE, Decoded
from placewise_core.errors import FileError
from placewise_core.limits import MAX_PIXELS
from placewise_core.recordings.base import UNTIMED_RATE, Recording, Shot

log = logging.getLogger(__name__)

VIDEO_SUFFIXES = {".avi", ".m4v", ".mkv", ".mov", ".mp4", ".webm"}
MOST_FAILURES = 300  # in a row, before the end is taken to be reached
SPARE_FRAMES = 2  # a header's length is not exact
NO_INDEX = "if a power loss cut it, it lacks the index that ends an MP4 or MOV file, which `untrunc` rebuilds"


class Video(Recording):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        capture = self._open()
        self._length = max(int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), 0)
        self._rate = capture.get(cv2.CAP_PROP_FPS) or UNTIMED_RATE
        if capture.get(cv2.CAP_PROP_FRAME_WIDTH) * capture.get(cv2.CAP_PROP_FRAME_HEIGHT) > MAX_PIXELS:
            raise FileError(path, TOO_LARGE)
        if not capture.isOpened():
            hint = f"; {NO_INDEX}" if path.suffix.lower() in (".m4v", ".mov", ".mp4") else ""
            raise FileError(path, f"is not a video that can be decoded{hint}")
        if not capture.grab():
            codec = int(capture.get(cv2.CAP_PROP_FOURCC)).to_bytes(4, "little").decode(errors="replace")
            remedy = "if it plays, convert it with `ffmpeg -i VIDEO -c:v libx264 NEW.mp4`"
            raise FileError(path, f"no frame of its codec '{codec.strip(chr(0))}' can be decoded; {remedy}")

    def __len__(self) -> int:
        return max(self._length, 1)

    def decode(self, source: np.ndarray, reduced: bool) -> Decoded:
        return Decoded(source)

    def shots(self) -> Iterator[Shot]:
        capture, index, failures, damaged, reached = self._open(), 0, 0, 0, 0.0
        while failures < MOST_FAILURES:
            found, image = capture.read()
            if not found:
                failures += 1
                continue
            index, damaged, failures = index + failures, damaged + failures, 0
            # By its time too, since the length is only an estimate where the frame rate varies.
            reached = max(index, capture.get(cv2.CAP_PROP_POS_MSEC) / 1000 * self._rate) + 1
            yield Shot(str(index), index / self._rate, image)
            index += 1
        if damaged:
            log.warning("%s: skipped %d damaged frames", self.path, damaged)
        if not self._length:
            log.warning("%s: was not closed, so it may be cut short; read %d frames", self.path, index)
        elif reached < self._length - SPARE_FRAMES:
            log.warning("%s: is cut short; read %d of its %d frames", self.path, index, self._length)

    def _open(self) -> cv2.VideoCapture:
        return cv2.VideoCapture(str(self.path.absolute()), cv2.CAP_FFMPEG)
