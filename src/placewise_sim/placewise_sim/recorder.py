"""Drives the robot once round a world and saves what it saw as an image folder."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path

from tqdm import tqdm

from placewise_core.drafts import replacing
from placewise_core.errors import PlacewiseError
from placewise_core.frames import Frame
from placewise_core.geometry import Pose
from placewise_core.images import encode_jpeg
from placewise_core.recordings.calibration import write_ros_calibration
from placewise_core.recordings.folder import CAMERA_FILE, ODOMETRY_FILE, POSES_FILE, SCANS_FILE
from placewise_core.recordings.scan_file import write_scans
from placewise_core.recordings.trajectory import write_trajectory
from placewise_sim.lockstep import simulation
from placewise_sim.sdf import CAMERA, Rig

# Metres left of the centre line, and speed: a later drive shares no viewpoint with the one by day.
BY_DAY, LATER = (0.0, 1.0), (0.3, 1.07)
FRAME_RATE = 2.0
LOOK_AHEAD = 1.5
MAX_TURN_RATE = 0.36  # about 10 degrees a frame
RUN_UP = 1.5  # metres before the start, to reach full speed
LEAST_PROGRESS, STALLED_FRAMES = 0.01, 10
JPEG_QUALITY = 72


def drive(
    world: str, seed: int, condition: str, length: float | None = None, left: float | None = None
) -> Iterator[Frame]:
    """Pure pursuit of a line beside the route. The frames have their true poses."""
    usual_left, full_speed = BY_DAY if condition == "day" else LATER
    left = usual_left if left is None else left
    with simulation(world, seed, condition, Rig(FRAME_RATE, FRAME_RATE)) as running:
        route, travel, speed, turn_rate = running.scenery.ROUTE, -RUN_UP, 0.0, 0.0
        numbers, stalled = count(), 0
        running.carry_to(route.pose_along(travel, left))
        while True:
            seen = running.advance(speed, turn_rate)
            travel += (progress := route.pose_along(travel, left).motion_to(seen.truth).x)
            stalled = stalled + 1 if progress < LEAST_PROGRESS else 0
            if stalled > STALLED_FRAMES:
                raise PlacewiseError(
                    f"the robot is stuck {travel:.1f} m along {world} {seed}, {left:g} m to the left"
                )
            if travel >= (length or route.length):
                return
            if travel >= 0:
                yield replace(seen.frame, name=f"{next(numbers):03}.jpg", true_pose=seen.truth)
            speed, turn_rate = _steer(seen.truth, route.pose_along(travel + LOOK_AHEAD, left), full_speed)


def _steer(pose: Pose, target: Pose, full_speed: float) -> tuple[float, float]:
    ahead, left, _ = pose.motion_to(target)
    curvature = 2 * left / (ahead**2 + left**2)
    speed = min(full_speed, MAX_TURN_RATE / (abs(curvature) + 1e-9))
    return speed, speed * curvature


def save_drive(folder: Path, driven: Iterator[Frame]) -> None:
    frames = list(tqdm(driven, desc=folder.name, unit="frame", disable=None, leave=False))
    with replacing(folder) as draft:
        draft.mkdir()
        for frame in frames:
            (draft / frame.name).write_bytes(encode_jpeg(frame.image, JPEG_QUALITY))
        stamps = [frame.stamp for frame in frames]
        write_trajectory(draft / POSES_FILE, stamps, (f.true_pose for f in frames if f.true_pose))
        write_trajectory(draft / ODOMETRY_FILE, stamps, (f.odometry for f in frames if f.odometry))
        write_scans(draft / SCANS_FILE, ((f.stamp, f.scan) for f in frames if f.scan))
        write_ros_calibration(draft / CAMERA_FILE, CAMERA)
