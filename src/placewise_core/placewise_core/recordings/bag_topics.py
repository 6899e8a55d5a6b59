"""Chooses the topics of a bag by their types and names."""

import re
from collections.abc import Collection
from pathlib import Path

from placewise_core.errors import FileError
from placewise_core.messages import IMAGE_TYPES, camera_info_beside
from placewise_core.recordings.bag_reader import BagReader
from placewise_core.recordings.base import Choices
from placewise_core.video_codecs import VIDEO_TYPES, video_codec, video_remedy

ODOMETRY, CAMERA_INFO = "nav_msgs/msg/Odometry", "sensor_msgs/msg/CameraInfo"
POSE_TYPES = {ODOMETRY, "geometry_msgs/msg/PoseStamped", "geometry_msgs/msg/PoseWithCovarianceStamped"}
TRANSFORMS = "tf2_msgs/msg/TFMessage"
SCAN, GRID = "sensor_msgs/msg/LaserScan", "nav_msgs/msg/OccupancyGrid"
TRUTH = re.compile(r"truth|(^|[/_])gt($|[/_])")
TF, NONE = "tf", "none"


class BagTopics:
    def __init__(self, path: Path, reader: BagReader, choices: Choices) -> None:
        self._path, self._reader, self.types = path, reader, reader.types
        self.image = self._camera(choices.image_topic)
        infos = [name for name in self.of_type([CAMERA_INFO]) if "depth" not in name]
        beside = [name for name in self.types if name.strip("/") == camera_info_beside(self.image).strip("/")]
        self.camera_info = next(
            iter(beside or (infos if len(infos) == len(self._cameras()) == 1 else ())), None
        )
        self.transforms = [n for n in self.of_type([TRANSFORMS]) if n.endswith(("tf", "tf_static"))]
        wheels = [name for name in self.of_type([ODOMETRY]) if not TRUTH.search(name)]
        self.odometry = None
        if choices.odom_topic != NONE:
            self.odometry = self._named(choices.odom_topic, [ODOMETRY], "--odom-topic") or self._nearest(
                wheels
            )
        self.chosen_poses = self._named(
            None if choices.poses in (TF, NONE) else choices.poses, POSE_TYPES, "--poses"
        )
        self.scan = self._nearest(self.of_type([SCAN]))
        self.grid = self._nearest([n for n in self.of_type([GRID]) if n.rpartition("/")[2] == "map"])
        known = [n for n in self.of_type(POSE_TYPES) if TRUTH.search(n) or n.endswith("amcl_pose")]
        self.likely_poses = self._nearest([name for name in known if name.endswith("amcl_pose")] or known)

    def of_type(self, kinds: Collection[str]) -> list[str]:
        return [name for name, kind in self.types.items() if kind in kinds]

    def _nearest(self, names: list[str]) -> str | None:
        """In the camera's namespace if there is one, as with two robots in a bag; then the shortest."""
        robot = self.image.strip("/").partition("/")[0]
        return min(names, key=lambda n: (n.strip("/").partition("/")[0] != robot, len(n)), default=None)

    def _cameras(self) -> list[str]:
        images = set(self.of_type(IMAGE_TYPES))
        colour = (name for name in images if "depth" not in name.lower())
        return [name for name in colour if name.removesuffix("/compressed") not in images - {name}]

    def _camera(self, wanted: str | None) -> str:
        images = self.of_type(IMAGE_TYPES)
        self._refuse_video((wanted or "").strip("/"), images if wanted else self._cameras())
        if not images:
            raise FileError(self._path, f"holds no images, only {', '.join(self.types) or 'empty topics'}")
        if named := self._named(wanted, IMAGE_TYPES, "--image-topic"):
            return named
        if len(cameras := self._cameras() or images) != 1:
            raise FileError(self._path, f"choose a camera with --image-topic, from: {', '.join(images)}")
        return cameras[0]

    def _refuse_video(self, prefix: str, images: list[str]) -> None:
        """If the wanted camera was recorded only through a video codec."""
        videos = [name for name in self.of_type(VIDEO_TYPES) if name.strip("/").startswith(prefix)]
        if videos and not any(name.strip("/").startswith(prefix) for name in images):
            codec = video_codec(self.types[videos[0]], self._reader.first_bytes(videos[0]))
            raise FileError(self._path, f"{videos[0]}: {video_remedy(codec or 'encoded')}")

    def _named(self, wanted: str | None, kinds: Collection[str], option: str) -> str | None:
        if wanted is None:
            return None
        names = {name.strip("/"): name for name in self.of_type(kinds)}
        if found := names.get(wanted.strip("/")) or names.get(wanted.strip("/") + "/compressed"):
            return found
        raise FileError(
            self._path, f"has no {wanted} for {option}; it has: {', '.join(names.values()) or 'none'}"
        )
