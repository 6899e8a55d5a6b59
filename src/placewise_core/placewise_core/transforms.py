"""A robot's tree of frames, from the messages of /tf_static and /tf. Imports nothing from ROS."""

import math
from array import array
from bisect import bisect_left
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from placewise_core.cameras import Mount
from placewise_core.geometry import Pose
from placewise_core.messages import seconds

BASE_FRAME = "base_link"
MAX_GAP_SECONDS = 1.5  # AMCL dates its transform a second ahead
VALUES = 7  # x, y, z, and a quaternion


@dataclass
class Link:
    parent: str
    is_static: bool
    stamps: array = field(default_factory=lambda: array("d"))
    values: array = field(default_factory=lambda: array("d"))

    def add(self, stamp: float, values: list[float]) -> None:
        index = bisect_left(self.stamps, stamp)
        self.stamps.insert(index, stamp)
        self.values[VALUES * index : VALUES * index] = array("d", values)

    def at(self, stamp: float) -> np.ndarray | None:
        index = bisect_left(self.stamps, stamp)
        near = [i for i in (index - 1, index) if 0 <= i < len(self.stamps)]
        near = [i for i in near if self.is_static or abs(self.stamps[i] - stamp) <= MAX_GAP_SECONDS]
        if not near:
            return None
        values, after = (np.array(self.values[VALUES * i : VALUES * (i + 1)]) for i in (near[0], near[-1]))
        if len(near) == 2:
            after[3:] *= math.copysign(1, values[3:] @ after[3:])
            values += (after - values) * np.interp(stamp, self.stamps[index - 1 : index + 1], (0, 1))
        matrix = np.eye(4)
        matrix[:3, 3], matrix[:3, :3] = values[:3], Rotation.from_quat(values[3:]).as_matrix()
        return matrix


class TransformTree:
    def __init__(self) -> None:
        self.links: dict[str, Link] = {}  # by the child's name

    def __contains__(self, frame: str) -> bool:
        return frame in self.links or any(link.parent == frame for link in self.links.values())

    def add(self, message: Any, is_static: bool = True) -> None:
        for stamped in message.transforms:
            shift, turn = stamped.transform.translation, stamped.transform.rotation
            values = [shift.x, shift.y, shift.z, turn.x, turn.y, turn.z, turn.w]
            if not (all(map(math.isfinite, values)) and 0.5 < math.hypot(*values[3:]) < 2):
                continue
            parent, child = stamped.header.frame_id.lstrip("/"), stamped.child_frame_id.lstrip("/")
            if is_static or child not in self.links:
                self.links[child] = Link(parent, is_static)
            elif self.links[child].is_static or self.links[child].parent != parent:
                continue
            self.links[child].add(seconds(stamped.header.stamp), values)

    def ancestry(self, frame: str) -> list[str]:
        """From the frame to the root of its tree."""
        frames = [frame.lstrip("/")]
        while (link := self.links.get(frames[-1])) and link.parent not in frames:
            frames.append(link.parent)
        return frames

    def pose_of(self, frame: str, base: str, stamp: float = 0.0) -> np.ndarray | None:
        """A 4x4 matrix, or None if no chain of transforms joins the two at that time."""
        chains = self.ancestry(frame), self.ancestry(base)
        if (common := next((name for name in chains[0] if name in chains[1]), None)) is None:
            return None
        poses = [np.eye(4), np.eye(4)]
        for side, chain in enumerate(chains):
            for child in chain[: chain.index(common)]:
                if (step := self.links[child].at(stamp)) is None:
                    return None
                poses[side] = step @ poses[side]
        return np.linalg.inv(poses[1]) @ poses[0]

    def planar_pose_of(self, frame: str, base: str, stamp: float = 0.0) -> Pose | None:
        if (pose := self.pose_of(frame, base, stamp)) is None:
            return None
        return Pose(float(pose[0, 3]), float(pose[1, 3]), math.atan2(pose[1, 0], pose[0, 0]))

    def mount_of(self, camera: str, base: str, stamp: float = 0.0) -> Mount | None:
        """REP 103 wants an image in an optical frame, but many drivers name one with z up."""
        if (pose := self.pose_of(camera, base, stamp)) is None:
            return None
        return Mount.from_matrix(pose, is_optical="optical" in camera or abs(pose[2, 2]) < math.sqrt(0.5))

    def base(self, wanted: str, odometry_child: str) -> str:
        """The frame whose pose is meant: the wanted one if the robot has it."""
        return wanted if wanted in self or not odometry_child else odometry_child.lstrip("/")
