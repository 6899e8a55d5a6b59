"""Where a bag's robot was: by its odometry, and on the user's map."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

from placewise_core.errors import FileError
from placewise_core.geometry import ORIGIN, Pose
from placewise_core.messages import planar_pose, seconds
from placewise_core.odometry import OdometryTrack
from placewise_core.recordings.bag_files import read_raw
from placewise_core.recordings.bag_topics import NO_POSES, TF, BagTopics
from placewise_core.recordings.base import Choices
from placewise_core.transforms import BASE_FRAME, TransformTree

log = logging.getLogger(__name__)

Track = Callable[[float], Pose | None]

CORRECTION_SECONDS = 30.0  # AMCL is silent while the robot stands


class BagPoses:
    def __init__(self, path: Path, reader: Any, topics: BagTopics, choices: Choices) -> None:
        self.tree, self._topics = TransformTree(), topics
        named = {topics.odometry, topics.chosen_poses, topics.likely_poses}
        self._tracks = {name: OdometryTrack() for name in named if name}
        self._frames = dict.fromkeys(named, ("", ""))  # of each topic: the parent and the child
        self._read(reader)
        prefixed = [name for name in self.tree.links if name.endswith((BASE_FRAME, "base_footprint"))]
        self.base = self.tree.base(BASE_FRAME, self._frames[topics.odometry][1] or next(iter(prefixed), ""))
        above = self.tree.ancestry(self.base)[1:]
        odom = next((n for n in above if n == self._frames[topics.odometry][0] or "odom" in n), None)
        world = next((n for n in above if n.endswith("map")), "world" if "world" in above else None)
        self.odometry = self._from_topic(topics.odometry) if topics.odometry else self._from_tree(odom)
        self.pose_topic = topics.chosen_poses or (None if world or choices.poses else topics.likely_poses)
        if choices.poses == TF and not world:
            raise FileError(path, f"--poses tf: its TF does not join `map` to `{self.base}`")
        self.truth = self._bridged(self.pose_topic) if self.pose_topic else self._from_tree(world)
        self.is_anchored = bool(self.truth)
        if choices.maps_by_odometry and choices.poses != NO_POSES and not self.truth and self.odometry:
            self.truth = self.odometry
            log.warning(
                "%s: no `map` frame in its TF and no pose topic, so the map follows the odometry. It drifts, "
                "lines up with no occupancy map, and will not seed AMCL; see --poses",
                path,
            )

    def _read(self, reader: Any) -> None:
        for connection, recorded, data in read_raw(reader, {*self._tracks, *self._topics.transforms}):
            topic, message = connection.topic, reader.deserialize(data, connection.msgtype)
            if topic not in self._tracks:
                self.tree.add(message, is_static=topic.endswith("static"))
                continue
            pose = planar_pose(getattr(message.pose, "pose", message.pose))
            self._tracks[topic].add(seconds(message.header.stamp) or recorded * 1e-9, pose)
            self._frames[topic] = message.header.frame_id.lstrip("/"), getattr(message, "child_frame_id", "")

    def _from_tree(self, origin: str | None) -> Track | None:
        return (lambda stamp: self.tree.planar_pose_of(self.base, origin, stamp)) if origin else None

    def _from_topic(self, topic: str) -> Track:
        to_base = self.tree.planar_pose_of(self.base, self._frames[topic][1]) or ORIGIN
        return lambda stamp: (pose := self._tracks[topic].at(stamp)) and pose.after(to_base)

    def _bridged(self, topic: str) -> Track:
        """Poses may come seconds apart, so the odometry leads from each to the next."""
        track, odometry = self._from_topic(topic), self.odometry
        if not odometry or topic == self._topics.odometry:
            return track
        anchors = OdometryTrack(max_gap=CORRECTION_SECONDS)
        for stamp in self._tracks[topic].stamps:
            if (pose := track(stamp)) and odometry(stamp):
                anchors.add(stamp, pose)

        def at(stamp: float) -> Pose | None:
            if not (here := odometry(stamp)):
                return track(stamp)
            return anchors.at(stamp, lambda then, pose: pose.after((odometry(then) or here).motion_to(here)))

        return at
