"""The rigid parts of a robot, from the messages of /tf_static."""

from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation


class StaticFrames:
    def __init__(self) -> None:
        self._parents: dict[str, tuple[str, np.ndarray]] = {}

    def add(self, message: Any) -> None:
        for link in message.transforms:
            shift, turn, matrix = link.transform.translation, link.transform.rotation, np.eye(4)
            quaternion, matrix[:3, 3] = (
                np.array([turn.x, turn.y, turn.z, turn.w]),
                (shift.x, shift.y, shift.z),
            )
            if np.isfinite(matrix).all() and 0 < np.linalg.norm(quaternion) < np.inf:
                matrix[:3, :3] = Rotation.from_quat(quaternion).as_matrix()
                self._parents[link.child_frame_id.lstrip("/")] = link.header.frame_id.lstrip("/"), matrix

    def pose_of(self, frame: str, base: str) -> np.ndarray | None:
        """A 4x4 matrix, or None if no chain of static transforms joins the two."""
        (root, pose), (base_root, base_pose) = self._from_root(frame), self._from_root(base)
        return np.linalg.inv(base_pose) @ pose if root == base_root else None

    def _from_root(self, frame: str) -> tuple[str, np.ndarray]:
        frame, pose = frame.lstrip("/"), np.eye(4)
        for _ in self._parents:  # bounded, should the tree have a loop
            if frame not in self._parents:
                break
            frame, step = self._parents[frame]
            pose = step @ pose
        return frame, pose
