"""Recordings: folders of images, sequences of data sets, bags and videos, each a stream of frames."""

from pathlib import Path

from placewise_core.errors import FileError
from placewise_core.recordings.bag_files import bag_parts
from placewise_core.recordings.base import Choices, Recording
from placewise_core.recordings.cold import COLD_IMAGES, ColdSequence
from placewise_core.recordings.folder import ImageFolder
from placewise_core.recordings.nclt import NCLT_IMAGES, NcltSequence
from placewise_core.recordings.slam_data_sets import data_set_layout
from placewise_core.recordings.video import VIDEO_SUFFIXES, Video


def open_recording(path: Path, choices: Choices | None = None) -> Recording:
    choices = choices or Choices()
    recording = _open(path, choices)
    given, own = choices.optics, recording.optics
    recording.optics = own._replace(camera=given.camera or own.camera, mount=given.mount or own.mount)
    recording.has_poses &= choices.poses != "none"
    return recording


def _open(path: Path, choices: Choices) -> Recording:
    if not path.exists():
        raise FileError(path, "no such file or folder")
    if (path / NCLT_IMAGES).is_dir():
        return NcltSequence(path)
    if (path / COLD_IMAGES).is_dir():
        return ColdSequence(path)
    if layout := data_set_layout(path):
        return layout(path, choices.optics.mount, choices.odom_topic != "none")
    if bag_parts(path):
        from placewise_core.recordings.bag import Bag  # slow to import

        return Bag(path, choices)
    if path.is_dir():
        return ImageFolder(path, choices.optics.mount, choices.odom_topic != "none")
    if path.suffix.lower() in VIDEO_SUFFIXES:
        return Video(path)
    raise FileError(path, "is not a recording: expected a folder of images, a bag or a video")
