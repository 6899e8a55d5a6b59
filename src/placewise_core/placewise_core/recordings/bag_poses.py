"""Where a bag's robot was: by its odometry, and on the user's map."""

import logging
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from placewise_core.errors import FileError
from placewise_core.geometry import ORIGIN, Pose
from placewise_core.messages import planar_pose, seconds
from placewise_core.odometry import OdometryTrack
from placewise_core.recordings.bag_topics import NONE, TF, BagTopics
from placewise_core.recordings.base import Choices
from placewise_core.recordings.clocks import SourceClock
from placewise_core.transforms import BASE_FRAME, Link, TransformTree, pose_values

log = logging.getLogger(__name__)

CORRECTION_SECONDS = 30.0  # AMCL is silent while the robot stands


class PoseSource(NamedTuple):
    """A topic or a chain of TF that gives the base's pose."""

    name: str
    at: Callable[[float], Pose | None]  # None where it has no reading near the stamp
    clock: SourceClock
    body: Callable[[float], np.ndarray | None]  # 4x4, for its height and tilt


class BagPoses:
    """Is given the messages of its `topics`, and then chooses its sources."""

    def __init__(self, topics: BagTopics) -> None:
        self.tree, self._topics = TransformTree(), topics
        named = {topics.odometry, topics.chosen_poses, topics.likely_poses}
        self._tracks = {name: OdometryTrack() for name in named if name}
        self._bodies = {name: Link("", is_static=False) for name in self._tracks}
        self._frames = dict.fromkeys(named, ("", ""))  # of each topic: the parent and the child
        self._clocks: dict[str, SourceClock] = defaultdict(SourceClock)  # by topic, or by TF's child frame
        self.topics = {*self._tracks, *topics.transforms}

    def add(self, topic: str, recorded: int, message: Any) -> None:
        if topic not in self._tracks:
            self.tree.add(message, is_static=topic.endswith("static"))
            for link in message.transforms:
                self._clocks[link.child_frame_id.lstrip("/")].add(recorded, seconds(link.header.stamp))
            return
        stamp = seconds(message.header.stamp) or recorded * 1e-9
        pose = getattr(message.pose, "pose", message.pose)
        self._tracks[topic].add(stamp, planar_pose(pose))
        if values := pose_values(pose.position, pose.orientation):
            self._bodies[topic].add(stamp, values)
        self._clocks[topic].add(recorded, stamp)
        self._frames[topic] = message.header.frame_id.lstrip("/"), getattr(message, "child_frame_id", "")

    def choose_sources(self, path: Path, choices: Choices) -> None:
        topics = self._topics
        prefixed = [name for name in self.tree.links if name.endswith((BASE_FRAME, "base_footprint"))]
        self.base = self.tree.base(BASE_FRAME, self._frames[topics.odometry][1] or next(iter(prefixed), ""))
        above = self.tree.ancestry(self.base)[1:]
        odom = next((n for n in above if n == self._frames[topics.odometry][0] or "odom" in n), None)
        world = next((n for n in above if n.endswith("map")), "world" if "world" in above else None)
        self.odometry = self._from_topic(topics.odometry) if topics.odometry else self._from_tree(odom)
        if choices.odom_topic == NONE:
            self.odometry = None
        self.pose_topic = topics.chosen_poses or (None if world or choices.poses else topics.likely_poses)
        if choices.poses == TF and not world:
            raise FileError(path, f"--poses tf: its TF does not join `map` to `{self.base}`")
        self.truth = self._bridged(self.pose_topic) if self.pose_topic else self._from_tree(world)
        self.is_anchored = bool(self.truth)
        if choices.poses == NONE:
            self.truth = None
        elif choices.is_for_map and not self.truth and self.odometry:
            self.truth = self.odometry
            log.warning(
                "%s: no `map` frame in its TF and no pose topic, so the map follows the odometry. It drifts, "
                "lines up with no occupancy map, and will not seed AMCL; see --poses",
                path,
            )

    def _from_tree(self, origin: str | None) -> PoseSource | None:
        if not origin:
            return None
        moving = (name for name in self.tree.ancestry(self.base)[:-1] if not self.tree.links[name].is_static)
        return PoseSource(
            f"TF from '{origin}' to '{self.base}'",
            lambda stamp: self.tree.planar_pose_of(self.base, origin, stamp),
            self._clocks[next(moving, "")],
            lambda stamp: self.tree.pose_of(self.base, origin, stamp),
        )

    def _from_topic(self, topic: str) -> PoseSource:
        to_base, track = self.tree.planar_pose_of(self.base, self._frames[topic][1]), self._tracks[topic]
        on_child = self.tree.pose_of(self.base, self._frames[topic][1])

        def body(stamp: float) -> np.ndarray | None:
            child = self._bodies[topic].at(stamp)
            return child if child is None or on_child is None else child @ on_child

        return PoseSource(
            topic,
            lambda stamp: (pose := track.at(stamp)) and pose.after(to_base or ORIGIN),
            self._clocks[topic],
            body,
        )

    def _bridged(self, topic: str) -> PoseSource:
        """Poses may come seconds apart, so the odometry leads from each to the next."""
        source = self._from_topic(topic)
        if not self.odometry or topic == self._topics.odometry:
            return source
        odometry, anchors = self.odometry.at, OdometryTrack(max_gap=CORRECTION_SECONDS)
        for stamp in self._tracks[topic].stamps:
            if (pose := source.at(stamp)) and odometry(stamp):
                anchors.add(stamp, pose)

        def at(stamp: float) -> Pose | None:
            if not (here := odometry(stamp)):
                return source.at(stamp)
            return anchors.at(stamp, lambda then, pose: pose.after((odometry(then) or here).motion_to(here)))

        return PoseSource(
            topic, at, source.clock, (self.odometry if self._bodies[topic].is_planar else source).body
        )
