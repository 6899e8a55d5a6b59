"""Recordings: folders of images, NCLT sequences, bags and videos, each read as a stream of frames."""

from pathlib import Path

from placewise_core.errors import FileError
from placewise_core.recordings.base import Recording
from placewise_core.recordings.folder import ImageFolder
from placewise_core.recordings.nclt import NCLT_IMAGES, NcltSequence
from placewise_core.recordings.video import VIDEO_SUFFIXES, Video

BAG_SUFFIXES = {".bag", ".db3", ".mcap"}


def open_recording(path: Path, image_topic: str | None = None) -> Recording:
    if not path.exists():
        raise FileError(path, "no such file or folder")
    if (path / "metadata.yaml").is_file() or (path.is_file() and path.suffix.lower() in BAG_SUFFIXES):
        from placewise_core.recordings.bag import Bag  # slow to import

        return Bag(path, image_topic)
    if (path / NCLT_IMAGES).is_dir():
        return NcltSequence(path)
    if path.is_dir():
        return ImageFolder(path)
    if path.suffix.lower() in VIDEO_SUFFIXES:
        return Video(path)
    raise FileError(path, "is not a recording: expected a folder of images, a bag or a video")
