"""Any recording as messages on the standard topics, to play or to save. Commands are never among them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from placewise_core import serializing
from placewise_core.cameras import UNDER_THE_CAMERA, lifted
from placewise_core.decoding import decode_message
from placewise_core.errors import ImageError
from placewise_core.frames import Frame
from placewise_core.geometry import Pose
from placewise_core.images import encode_jpeg
from placewise_core.messages import nanoseconds
from placewise_core.recordings.bag import Bag
from placewise_core.recordings.base import Recording
from placewise_core.ros import topics
from placewise_core.serializing import CAMERA_FRAME, LASER_FRAME, MAP_FRAME, ODOMETRY_FRAME, TYPES, Serialized
from placewise_core.transforms import BASE_FRAME

# Joy and JointState are sensor_msgs too, but robots take them as commands.
SENSOR_TYPES = {f"sensor_msgs/msg/{name}" for name in ("Imu", "LaserScan", "NavSatFix", "PointCloud2")}
JPEG_QUALITY = 95
START = 10**9  # added to stamps that begin at 0, which ROS takes for no time at all


class Message(NamedTuple):
    time: int  # nanoseconds, on the clock of the stamps
    topic: str
    content: Serialized


def messages(recording: Recording, as_jpeg: bool = False) -> Iterator[Message]:
    return _relayed(recording, as_jpeg) if isinstance(recording, Bag) else _composed(recording, as_jpeg)


def _composed(recording: Recording, as_jpeg: bool) -> Iterator[Message]:
    delay = None
    mounts: dict[tuple[str, str], np.ndarray] = {}
    for frame in recording.frames(recording.shots_with_progress(), reduced=False):
        delay = START * (frame.stamp <= 0) if delay is None else delay
        time = serializing.from_seconds(frame.stamp) + delay
        if not mounts or (frame.scan and (BASE_FRAME, LASER_FRAME) not in mounts):
            mounts[BASE_FRAME, CAMERA_FRAME] = (frame.mount or UNDER_THE_CAMERA).matrix(is_optical=True)
            if frame.scan:
                mounts[BASE_FRAME, LASER_FRAME] = lifted(Pose(*frame.scan.origin, 0))
            yield Message(time, topics.STATIC_TRANSFORMS, serializing.transforms(time, mounts))
        yield from (Message(time, *each) for each in _of_frame(time, frame, recording.has_odometry))
        yield _picture(time, time, frame.image, as_jpeg)


def _of_frame(time: int, frame: Frame, has_odometry: bool) -> Iterator[tuple[str, Serialized]]:
    links, truth = {}, frame.true_pose
    if frame.odometry:
        links[ODOMETRY_FRAME, BASE_FRAME] = lifted(frame.odometry)
        yield topics.ODOMETRY, serializing.odometry(time, frame.odometry, BASE_FRAME)
    if truth:
        yield topics.TRUE_POSE, serializing.map_pose(time, truth)
        body = lifted(truth)
        if frame.true_mount:  # the base has a height and a tilt
            body = (
                body @ frame.true_mount.matrix() @ np.linalg.inv((frame.mount or UNDER_THE_CAMERA).matrix())
            )
        if frame.odometry:
            links[MAP_FRAME, ODOMETRY_FRAME] = body @ lifted(frame.odometry.inverse())
        elif not has_odometry:
            links[MAP_FRAME, BASE_FRAME] = body
    if links:
        yield topics.TRANSFORMS, serializing.transforms(time, links)
    if frame.scan:
        yield topics.SCAN, serializing.scan(time, frame.scan)
    if frame.true_room:
        yield topics.TRUE_ROOM, serializing.text(frame.true_room)
    if frame.camera:
        yield (
            topics.CAMERA_INFO,
            serializing.camera_info(time, frame.camera.resized(frame.width, frame.height)),
        )


def _picture(time: int, stamp: int, image: Any, as_jpeg: bool, frame: str = CAMERA_FRAME) -> Message:
    if as_jpeg:
        return Message(
            time, topics.COMPRESSED, serializing.jpeg(stamp, encode_jpeg(image, JPEG_QUALITY), frame)
        )
    return Message(time, topics.IMAGE, serializing.image(stamp, image))


def _relayed(bag: Bag, as_jpeg: bool) -> Iterator[Message]:
    """Each message as it was recorded, except that the calibration and the mount are those in use."""
    names, is_first = _new_names(bag), True
    total = sum(bag.reader.counts[name] for name in names)
    for name, kind, recorded, data in tqdm(bag.reader.raw(names), bag.name, total, disable=None, leave=False):
        time, topic = max(recorded + bag.recording_offset, 0), names[name]
        if is_first and (links := _static_links(bag)):
            yield Message(time, topics.STATIC_TRANSFORMS, serializing.transforms(time, links))
        is_first = False
        if name == bag.topics.image:
            yield from _of_image(bag, Message(time, topic, Serialized(kind, data)), as_jpeg)
        else:
            yield Message(time, topic, Serialized(kind, data))


def _of_image(bag: Bag, message: Message, as_jpeg: bool) -> Iterator[Message]:
    time, topic, (kind, data) = message
    picture: Any = TYPES.deserialize_cdr(data, kind)
    stamp, frame = nanoseconds(picture.header.stamp), bag.camera_frame
    if picture.header.frame_id.lstrip("/") != frame:
        return
    if camera := bag.optics.camera:
        yield Message(time, topics.CAMERA_INFO, serializing.camera_info(stamp, camera, frame))
    if as_jpeg and topic == topics.IMAGE:
        try:
            message = _picture(time, stamp, decode_message(picture).image, True, frame)
        except ImageError:  # kept as an empty picture, so that the indices hold
            message = Message(time, topics.COMPRESSED, serializing.jpeg(stamp, b"", frame))
    yield message


def _new_names(bag: Bag) -> dict[str, str]:
    found = bag.topics
    names = {name: name.strip("/") for name in found.of_type(SENSOR_TYPES)}
    names |= {name: topics.TRANSFORMS for name in found.transforms if not name.endswith("static")}
    names[found.image] = topics.COMPRESSED if "Compressed" in found.types[found.image] else topics.IMAGE
    known = (
        (bag.poses.pose_topic, topics.TRUE_POSE),
        (found.odometry, topics.ODOMETRY),
        (found.scan, topics.SCAN),
        (f"/{topics.TRUE_ROOM}", topics.TRUE_ROOM),
    )
    return names | {old: new for old, new in known if old and old in found.types}


def _static_links(bag: Bag) -> serializing.Links:
    """All in one message, since a latched topic keeps only the last."""
    tree, base, camera, mount = bag.poses.tree, bag.poses.base, bag.camera_frame, bag.optics.mount
    static = {child: link for child, link in tree.links.items() if link.is_static}
    links = {(link.parent, child): pose for child, link in static.items() if (pose := link.at(0)) is not None}
    if mount and camera and mount != tree.mount_of(camera, base) and not bag.is_on_joint:
        links = {pair: pose for pair, pose in links.items() if pair[1] != camera}
        links[base, camera] = mount.matrix(is_optical=True)
    return links
