"""A ROS 2 or ROS 1 bag: one camera with its calibration and mount, the odometry, and poses."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from placewise_core.decoding import Decoded, decode_message
from placewise_core.errors import FileError, ImageError
from placewise_core.messages import camera_from_info, seconds
from placewise_core.optics import Optics
from placewise_core.recordings.bag_files import read_raw, reading
from placewise_core.recordings.bag_poses import BagPoses
from placewise_core.recordings.bag_topics import BagTopics
from placewise_core.recordings.base import Choices, Recording, Shot
from placewise_core.ros.topics import TRUE_ROOM
from placewise_core.timeline import LATE_SECONDS

log = logging.getLogger(__name__)


class Bag(Recording):
    def __init__(self, path: Path, choices: Choices) -> None:
        super().__init__(path)
        with reading(path) as reader:
            types = {name: topic.msgtype for name, topic in reader.topics.items() if topic.msgcount}
            self.topics = BagTopics(path, types, choices)
            self._length = reader.topics[self.topics.image].msgcount
            self.poses = BagPoses(path, reader, self.topics, choices)
            self._rooms = {time: room.data for time, room in _read(reader, f"/{TRUE_ROOM}")}
            info = next((info for _, info in _read(reader, self.topics.camera_info)), None)
            recorded, first = next(_read(reader, self.topics.image))
        self.camera_frame, stamp = first.header.frame_id.lstrip("/"), _stamp(recorded, first)
        self.clock_offset = round(stamp * 1e9) - recorded  # nanoseconds from recording time to the stamps'
        mount = self.poses.tree.mount_of(self.camera_frame, self.poses.base, stamp)
        self.optics = Optics(info and camera_from_info(info, self.topics.image), mount)
        self.has_odometry, self.has_poses = bool(self.poses.odometry), bool(self.poses.truth)
        self.is_anchored = self.poses.is_anchored or not self.has_poses
        found = {
            "odometry": self.has_odometry,
            "camera info": choices.optics.camera or self.optics.camera,
            f"/tf_static from '{self.poses.base}' to '{self.camera_frame}'": choices.optics.mount or mount,
        }
        if missing := [name for name, value in found.items() if not value]:
            log.warning("%s: has no %s; going on without", path, ", no ".join(missing))

    def __len__(self) -> int:
        return self._length

    def shots(self) -> Iterator[Shot]:
        odometry, truth, latest, behind = self.poses.odometry, self.poses.truth, 0.0, 0
        with reading(self.path) as reader:
            for index, (recorded, message) in enumerate(_read(reader, self.topics.image)):
                stamp = _stamp(recorded, message)
                latest, behind = max(latest, stamp), (behind + 1) * (stamp < latest - LATE_SECONDS)
                if behind > 1 and (odometry or truth):  # two poses would share each stamp
                    raise FileError(self.path, f"its clock jumps back at image {index - 1}; split it there")
                moved, placed = (track(stamp) if track else None for track in (odometry, truth))
                yield Shot(str(index), stamp, message, moved, placed, self._rooms.get(recorded))

    def decode(self, source: Any, reduced: bool) -> Decoded:
        try:
            return decode_message(source, reduced)
        except ImageError as error:
            raise ImageError(f"{self.topics.image}: {error}") from error


def _read(reader: Any, topic: str | None) -> Iterator[tuple[int, Any]]:
    for connection, recorded, data in read_raw(reader, [topic]):
        yield recorded, reader.deserialize(data, connection.msgtype)


def _stamp(recorded: int, message: Any) -> float:
    """The time of recording stands in if the driver set none."""
    return seconds(message.header.stamp) or recorded * 1e-9
