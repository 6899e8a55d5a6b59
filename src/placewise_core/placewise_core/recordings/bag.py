"""A ROS 2 or ROS 1 bag: one camera with its calibration and mount, the odometry, and poses."""

import logging
import math
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from placewise_core.cameras import UNDER_THE_CAMERA, Camera, Mount, flattened, mount_on
from placewise_core.decoding import Decoded, decode_message
from placewise_core.errors import FileError, ImageError
from placewise_core.frames import Frame
from placewise_core.messages import camera_from_info, seconds
from placewise_core.optics import Optics
from placewise_core.recordings.bag_poses import BagPoses
from placewise_core.recordings.bag_reader import BagReader
from placewise_core.recordings.bag_scans import BagScans
from placewise_core.recordings.bag_topics import BagTopics
from placewise_core.recordings.base import Choices, Recording, Shot
from placewise_core.recordings.clocks import PAIR_SECONDS, SourceClock, camera_clock_offset
from placewise_core.ros.topics import TRUE_ROOM
from placewise_core.timeline import LATE_SECONDS

log = logging.getLogger(__name__)

SAME_CLOCK_SECONDS = 2.0  # a localizer's poses may be stamped this far from the odometry


class Bag(Recording):
    is_continuous = True

    def __init__(self, path: Path, choices: Choices) -> None:
        super().__init__(path)
        self.reader = BagReader(path)
        self.topics = BagTopics(path, self.reader, choices)
        self.poses = BagPoses(self.topics)
        self._scans = BagScans(self.topics, self.poses)
        self._rooms: dict[int, str] = {}
        self._cameras: dict[str, Camera | None] = {}  # by frame
        self._images: list[tuple[int, float, str]] = []  # each one's time of recording, stamp and frame
        self._survey()
        self.poses.choose_sources(path, choices)
        self.camera_frame = self._follow_one_camera()
        recorded, stamp, _ = self._images[0]
        self.recording_offset = round(stamp * 1e9) - recorded  # nanoseconds from those times to the stamps
        self._odometry, self._truth = self.poses.odometry, self.poses.truth
        self._clock_offset = choices.clock_offset or 0.0
        self.is_on_joint = False
        self._align_clocks(choices)
        camera = self._cameras.get(self.camera_frame) or next(iter(self._cameras.values()), None)
        self.optics = Optics(camera, None if choices.optics.mount else self._first_mount())
        self.has_odometry, self.has_poses = bool(self._odometry), bool(self._truth)
        self.odometry_source, self.pose_source = (s.name if s else "" for s in (self._odometry, self._truth))
        self.is_anchored = self.poses.is_anchored or not self.has_poses
        self.grid = self._scans.grid
        self._name_what_is_missing(choices)

    def __len__(self) -> int:
        return sum(frame == self.camera_frame for _, _, frame in self._images)

    def outline(self) -> Iterator[Shot]:
        latest, behind = 0.0, 0
        for index, (recorded, stamp, frame) in enumerate(self._images):
            latest, behind = max(latest, stamp), (behind + 1) * (stamp < latest - LATE_SECONDS)
            if frame != self.camera_frame:
                continue
            if behind > 1 and (self._odometry or self._truth):  # two poses would share each stamp
                raise FileError(self.path, f"its clock jumps back at image {index - 1}; split it there")
            time = stamp - self._clock_offset
            moved, placed = (source.at(time) if source else None for source in (self._odometry, self._truth))
            mount = self._mount_at(stamp) if self.is_on_joint else None
            true_mount = self._true_mount(time, mount) if placed else None
            room = self._rooms.get(recorded)
            yield Shot(str(index), stamp, None, moved, placed, room, mount, true_mount=true_mount)

    def shots(self) -> Iterator[Shot]:
        for shot, message in zip(self.outline(), self._messages(), strict=False):
            yield shot._replace(source=message)

    def frame(self, shot: Shot, reduced: bool = True) -> Frame:
        if self.is_on_joint and not shot.mount:
            raise ImageError(f"TF does not give the pose of '{self.camera_frame}' at their stamps")
        odometry = self._odometry.at if self._odometry else lambda _: None
        scan = self._scans.at(shot.stamp - self._clock_offset, odometry)
        return super().frame(shot._replace(scan=scan), reduced)

    def decode(self, source: Any, reduced: bool) -> Decoded:
        try:
            return decode_message(source, reduced)
        except ImageError as error:
            raise ImageError(f"{self.topics.image}: {error}") from error

    def _survey(self) -> None:
        """One pass over the bag, for all but the pixels."""
        image, info, room = self.topics.image, self.topics.camera_info, f"/{TRUE_ROOM}"
        wanted = {image, info, room, *self.poses.topics, *self._scans.topics}
        for topic, recorded, message in self.reader.read(wanted):
            if topic == image:  # the time of recording stands in if the driver set no stamp
                stamp = seconds(message.header.stamp) or recorded * 1e-9
                self._images.append((recorded, stamp, _frame_of(message)))
            elif topic == room:
                self._rooms[recorded] = message.data
            elif topic in self._scans.topics:
                self._scans.add(topic, recorded, message)
            elif topic != info:
                self.poses.add(topic, recorded, message)
            elif not self._cameras.get(_frame_of(message)):
                self._cameras[_frame_of(message)] = camera_from_info(message, image)
        if not self._images:
            raise FileError(self.path, f"holds no whole image on {image}")

    def _messages(self) -> Iterator[Any]:
        messages = (message for _, _, message in self.reader.read([self.topics.image]))
        return (message for message in messages if _frame_of(message) == self.camera_frame)

    def _follow_one_camera(self) -> str:
        followed, *others = (frame for frame, _ in Counter(f for _, _, f in self._images).most_common())
        if others:
            cause = f"{self.topics.image} mixes the images of several cameras"
            log.warning("%s: %s; following '%s', not '%s'", self.path, cause, followed, "', '".join(others))
        return followed

    def _align_clocks(self, choices: Choices) -> None:
        odometry, truth = self._odometry, self._truth
        if odometry and truth and abs(lead := truth.clock.lead_over(odometry.clock)) > SAME_CLOCK_SECONDS:
            cause = f"{truth.name} is stamped {lead:+.1f} s from {odometry.name}, so their clocks differ"
            self._doubt(choices, f"{cause}; choose another source with --poses")
            self._truth = None
        if choices.clock_offset is not None or not (robot := odometry or truth):
            return
        camera = SourceClock()
        for recorded, stamp, frame in self._images:
            if frame == self.camera_frame:
                camera.add(recorded, stamp)
        lead = camera.lead_over(robot.clock)
        apart = f"{self.topics.image} is stamped {lead:+.2f} s from {robot.name}"
        if (offset := camera_clock_offset(lead, self._spaced_frames(camera), robot.at)) is None:
            remedy = f"--clock-offset {lead:.2f} if their clocks differ, or 0 if the stamps are true"
            self._doubt(choices, f"{apart}, and the pictures do not show why; give {remedy}")
            self._odometry = self._truth = None
        elif offset:
            self._clock_offset = offset
            log.warning("%s: %s; corrected for that, but synchronize their clocks", self.path, apart)

    def _doubt(self, choices: Choices, cause: str) -> None:
        if choices.is_for_map:
            raise FileError(self.path, cause)
        log.warning("%s: %s; going on without", self.path, cause)

    def _spaced_frames(self, camera: SourceClock) -> Iterator[Frame]:
        latest = -math.inf
        for stamp, message in zip(camera.stamps, self._messages(), strict=False):
            if stamp >= latest + PAIR_SECONDS:
                with suppress(ImageError):
                    yield Frame("", latest := stamp, decode_message(message, reduced=True).image)

    def _first_mount(self) -> Mount | None:
        joints = self.poses.tree.joints(self.camera_frame, self.poses.base)
        for joint in joints:  # ROS 1 repeats fixed frames on /tf
            joint.is_static = not joint.has_moved
        self.is_on_joint = not all(joint.is_static for joint in joints)
        stamps = (stamp for _, stamp, _ in (self._images if self.is_on_joint else self._images[:1]))
        return next(filter(None, map(self._mount_at, stamps)), None)

    def _mount_at(self, stamp: float) -> Mount | None:
        return self.poses.tree.mount_of(self.camera_frame, self.poses.base, stamp - self._clock_offset)

    def _true_mount(self, time: float, mount: Mount | None) -> Mount | None:
        """With the height and the tilt that the base has at that time, as on legs or in a hand."""
        if not self._truth or (body := self._truth.body(time)) is None:
            return None
        on_body = (mount or self.optics.mount or UNDER_THE_CAMERA).matrix(is_optical=True)
        return mount_on(flattened(body), body @ on_body)

    def _name_what_is_missing(self, choices: Choices) -> None:
        tree, base = self.poses.tree, self.poses.base
        found = {
            "odometry": self.poses.odometry or choices.odom_topic,
            "camera info": choices.optics.camera or self.optics.camera,
            f"/tf_static from '{base}' to '{self.camera_frame}'": choices.optics.mount or self.optics.mount,
        }
        if (laser := self._scans.loose_frame) is not None:
            found[f"/tf_static from '{base}' to its laser '{laser}'"] = None
        if missing := [name for name, value in found.items() if not value]:
            log.warning("%s: has no %s; going on without", self.path, ", no ".join(missing))
        for frame in set(tree.second_parents) & {*tree.ancestry(self.camera_frame), *tree.ancestry(base)}:
            parents = f"using '{tree.links[frame].parent}', not '{tree.second_parents[frame]}'"
            log.warning("%s: its TF gives '%s' two parents; %s", self.path, frame, parents)


def _frame_of(message: Any) -> str:
    return str(message.header.frame_id.lstrip("/"))
