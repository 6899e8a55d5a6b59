"""A ROS 2 or ROS 1 bag: one camera, its calibration and the odometry."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from placewise_core.errors import FileError, ImageError, PlacewiseError
from placewise_core.frames import Frame
from placewise_core.images import decode_message
from placewise_core.messages import IMAGE_TYPES, camera_from_info, planar_pose, seconds
from placewise_core.odometry import OdometryTrack
from placewise_core.recordings.base import Recording

log = logging.getLogger(__name__)


class Bag(Recording):
    def __init__(self, path: Path, image_topic: str | None = None) -> None:
        super().__init__(path)
        self._odometry = OdometryTrack()
        with self._reader() as reader:
            types = {name: topic.msgtype for name, topic in reader.topics.items() if topic.msgcount}
            self.image_topic = self._choose_camera([t for t in types if types[t] in IMAGE_TYPES], image_topic)
            self._length = reader.topics[self.image_topic].msgcount
            # image_transport puts camera_info beside the image topic.
            info = self.image_topic.removesuffix("/compressed").rpartition("/")[0] + "/camera_info"
            self._camera = next((camera_from_info(message) for _, message in _read(reader, info)), None)
            wheels = [
                t for t in types if types[t] == "nav_msgs/msg/Odometry" and "odom" in t and "truth" not in t
            ]
            for stamp, message in _read(reader, min(wheels, key=len, default="")):
                self._odometry.add(stamp, planar_pose(message.pose.pose))
            self.has_odometry = bool(wheels)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Frame]:
        skipped, cause = 0, ""
        with self._reader() as reader:
            for index, (stamp, message) in enumerate(_read(reader, self.image_topic)):
                try:
                    image = decode_message(message)
                except ImageError as error:
                    skipped, cause = skipped + 1, str(error)
                else:
                    yield Frame(str(index), stamp, image, self._odometry.at(stamp), self._camera)
        if skipped == self._length:
            raise FileError(self.path, f"{self.image_topic}: {cause}")
        if skipped:
            log.warning("%s: skipped %d of %d images: %s", self.path, skipped, self._length, cause)

    @contextmanager
    def _reader(self) -> Iterator[AnyReader]:
        try:
            with AnyReader([self.path], default_typestore=get_typestore(Stores.LATEST)) as reader:
                yield reader
        except PlacewiseError:
            raise
        except Exception as error:  # each storage and compression has errors of its own
            raise FileError(self.path, f"cannot be read as a bag: {error}") from error

    def _choose_camera(self, topics: list[str], wanted: str | None) -> str:
        if not topics:
            raise FileError(self.path, "holds no images")
        if wanted:
            matches = [topic for topic in topics if topic.strip("/") == wanted.strip("/")]
        else:
            matches = [
                t
                for t in topics
                if "depth" not in t.lower() and t.removesuffix("/compressed") not in set(topics) - {t}
            ]
        if len(matches) != 1:
            raise FileError(self.path, f"choose a camera with --image-topic, from: {', '.join(topics)}")
        return matches[0]


def _read(reader: AnyReader, topic: str) -> Iterator[tuple[float, Any]]:
    """Each message with its stamp, or with its time of recording if the driver set none."""
    connections = [connection for connection in reader.connections if connection.topic == topic]
    for connection, recorded, data in reader.messages(connections) if connections else ():
        message: Any = reader.deserialize(data, connection.msgtype)
        yield seconds(message.header.stamp) or recorded * 1e-9, message
