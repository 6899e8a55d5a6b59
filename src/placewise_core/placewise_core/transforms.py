"""A robot's tree of frames, from the messages of /tf_static and /tf. Imports nothing from ROS."""

import math
from array import array
from bisect import bisect_left
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from placewise_core.cameras import Mount, flattened
from placewise_core.geometry import Pose
from placewise_core.messages import seconds

BASE_FRAME = "base_link"
MAX_GAP_SECONDS = 1.5  # AMCL dates its transform a second ahead
JOINT_REACH_SECONDS = 0.02  # beyond its readings, the angle of a moving joint is unknown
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

    def forget_before(self, stamp: float) -> None:
        expired = bisect_left(self.stamps, stamp)
        del self.stamps[:expired], self.values[: VALUES * expired]

    @property
    def has_moved(self) -> bool:
        return bool(np.ptp(np.reshape(self.values, (-1, VALUES)), axis=0).max() > 1e-6)

    @property
    def is_planar(self) -> bool:
        return not np.reshape(self.values, (-1, VALUES))[:, 2:5].any()

    def at(self, stamp: float, reach: float = MAX_GAP_SECONDS) -> np.ndarray | None:
        """Interpolated. Beyond its readings, a link that has been moving is known only within `reach`."""
        index = bisect_left(self.stamps, stamp)
        near = [i for i in (index - 1, index) if 0 <= i < len(self.stamps)]
        near = [i for i in near if self.is_static or abs(self.stamps[i] - stamp) <= MAX_GAP_SECONDS]
        is_beyond = len(near) == 1 and not self.is_static and abs(self.stamps[near[0]] - stamp) > reach
        if not near or (is_beyond and (len(self.stamps) < 2 or self.has_moved)):
            return None
        values, after = (np.array(self.values[VALUES * i : VALUES * (i + 1)]) for i in (near[0], near[-1]))
        if len(near) == 2:
            after[3:] *= math.copysign(1, values[3:] @ after[3:])
            values += (after - values) * np.interp(stamp, self.stamps[index - 1 : index + 1], (0, 1))
        return _matrix(*values.tolist())


def pose_values(shift: Any, turn: Any) -> list[float] | None:
    """From the two parts of a message's pose. None if they are no pose."""
    values = [shift.x, shift.y, shift.z, turn.x, turn.y, turn.z, turn.w]
    return values if all(map(math.isfinite, values)) and 0.5 < math.hypot(*values[3:]) < 2 else None


@lru_cache(64)  # static links are looked up for every message
def _matrix(*values: float) -> np.ndarray:
    matrix = np.eye(4)
    matrix[:3, 3], matrix[:3, :3] = values[:3], Rotation.from_quat(values[3:]).as_matrix()
    matrix.flags.writeable = False
    return matrix


class TransformTree:
    def __init__(self, keep_seconds: float = math.inf) -> None:
        self.links: dict[str, Link] = {}  # by the child's name
        self.second_parents: dict[str, str] = {}  # which are ignored
        self.has_static_links = False
        self._keep_seconds = keep_seconds

    def __contains__(self, frame: str) -> bool:
        return frame in self.links or any(link.parent == frame for link in self.links.values())

    def add(self, message: Any, is_static: bool = True) -> None:
        self.has_static_links |= is_static
        for stamped in message.transforms:
            if not (values := pose_values(stamped.transform.translation, stamped.transform.rotation)):
                continue
            parent, child = stamped.header.frame_id.lstrip("/"), stamped.child_frame_id.lstrip("/")
            link, stamp = self.links.get(child), seconds(stamped.header.stamp)
            has_jumped_back = link and not link.is_static and stamp < link.stamps[-1] - self._keep_seconds
            if is_static or link is None or has_jumped_back:
                link = self.links[child] = Link(parent, is_static)
            elif link.parent != parent:
                self.second_parents[child] = parent
                continue
            elif link.is_static:
                continue
            link.add(stamp, values)
            link.forget_before(stamp - self._keep_seconds)

    def ancestry(self, frame: str) -> list[str]:
        """From the frame to the root of its tree."""
        frames = [frame.lstrip("/")]
        while (link := self.links.get(frames[-1])) and link.parent not in frames:
            frames.append(link.parent)
        return frames

    def joints(self, frame: str, base: str) -> list[Link]:
        """The links between two frames that are not static."""
        children = [child for side in self._path(frame, base) or () for child in side]
        return [self.links[child] for child in children if not self.links[child].is_static]

    def joins(self, frame: str, base: str) -> bool:
        return self._path(frame, base) is not None

    def pose_of(
        self, frame: str, base: str, stamp: float = 0.0, reach: float = MAX_GAP_SECONDS
    ) -> np.ndarray | None:
        """A 4x4 matrix, or None if no chain of transforms joins the two at that time."""
        if (path := self._path(frame, base)) is None:
            return None
        poses = [np.eye(4), np.eye(4)]
        for side, children in enumerate(path):
            for link in map(self.links.__getitem__, children):
                if (step := link.at(stamp, reach)) is None:
                    return None
                poses[side] = step @ poses[side]
        return np.linalg.inv(poses[1]) @ poses[0]

    def planar_pose_of(self, frame: str, base: str, stamp: float = 0.0) -> Pose | None:
        if (pose := self.pose_of(frame, base, stamp)) is None:
            return None
        return flattened(pose)

    def mount_of(self, camera: str, base: str, stamp: float = 0.0) -> Mount | None:
        """REP 103 wants an image in an optical frame, but many drivers name one with z up."""
        if (pose := self.pose_of(camera, base, stamp, JOINT_REACH_SECONDS)) is None:
            return None
        return Mount.from_matrix(pose, is_optical="optical" in camera or abs(pose[2, 2]) < math.sqrt(0.5))

    def base(self, wanted: str, odometry_child: str) -> str:
        """The frame whose pose is meant: the wanted one if the robot has it."""
        return wanted if wanted in self or not odometry_child else odometry_child.lstrip("/")

    def _path(self, frame: str, base: str) -> list[list[str]] | None:
        """From each of the two up to the frame where they meet."""
        chains = self.ancestry(frame), self.ancestry(base)
        common = next((name for name in chains[0] if name in chains[1]), None)
        return None if common is None else [chain[: chain.index(common)] for chain in chains]
