"""Drives the robot once round the street world and saves what it saw as an image folder."""

import tempfile
from contextlib import closing
from pathlib import Path
from queue import Empty

import numpy as np
from tqdm import tqdm

from placewise_core.errors import PlacewiseError
from placewise_core.geometry import Pose
from placewise_core.images import encode_jpeg
from placewise_core.recordings.calibration import write_ros_calibration
from placewise_core.recordings.folder import CAMERA_FILE, ODOMETRY_FILE, POSES_FILE
from placewise_core.recordings.trajectory import write_trajectory
from placewise_sim import route
from placewise_sim.gazebo import GazeboRobot, gazebo_server
from placewise_sim.world import CAMERA, write_world

# Metres left of the centre line, and speed: the two drives share no viewpoint.
DRIVES = {"day": (0.0, 1.0), "dusk": (0.3, 1.07)}
LOOK_AHEAD = 1.5
RUN_UP = 1.5  # metres before the start, to reach full speed
SILENCE_SECONDS = 90
JPEG_QUALITY = 72


class RouteFollower:
    """Pure pursuit of a line beside the route."""

    def __init__(self, left: float, speed: float) -> None:
        self.left, self.speed, self.travel = left, speed, -RUN_UP

    def steer(self, pose: Pose) -> tuple[float, float]:
        self.travel += route.pose_along(self.travel, self.left).motion_to(pose).x
        target = pose.motion_to(route.pose_along(self.travel + LOOK_AHEAD, self.left))
        return self.speed, self.speed * 2 * target.y / (target.x**2 + target.y**2)


def record_drive(
    folder: Path, seed: int, light: str, length: float = route.LENGTH, left: float | None = None
) -> None:
    usual_left, speed = DRIVES[light]
    follower = RouteFollower(usual_left if left is None else left, speed)
    shots: list[tuple[float, np.ndarray]] = []
    with tempfile.TemporaryDirectory() as scratch:
        world = write_world(Path(scratch), seed, light, route.pose_along(-RUN_UP, follower.left))
        progress = tqdm(desc=light, total=int(length), unit="m", disable=None)
        with gazebo_server(world), closing(GazeboRobot(follower.steer)) as robot, progress:
            while follower.travel < length:
                try:
                    shot = robot.images.get(timeout=SILENCE_SECONDS)
                except Empty:
                    last_words = world.with_suffix(".log").read_text().strip().rpartition("\n")[2]
                    raise PlacewiseError(f"Gazebo sends no images; it last said: {last_words}") from None
                if 0 <= follower.travel < length:
                    shots.append(shot)
                    progress.update(int(follower.travel) - progress.n)
    folder.mkdir(parents=True)
    for index, (_, image) in enumerate(shots):
        (folder / f"{index:03}.jpg").write_bytes(encode_jpeg(image, JPEG_QUALITY))
    stamps = [stamp for stamp, _ in shots]
    for name, track in ((POSES_FILE, robot.truth), (ODOMETRY_FILE, robot.odometry)):
        write_trajectory(folder / name, stamps, filter(None, map(track.at, stamps)))
    write_ros_calibration(folder / CAMERA_FILE, CAMERA)
