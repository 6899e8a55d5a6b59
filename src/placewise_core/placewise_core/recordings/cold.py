"""A COLD sequence: frames named by their time and pose, their rooms, and the wheel odometry."""

import logging
import math
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from placewise_core.cameras import Camera
from placewise_core.errors import FileError
from placewise_core.geometry import Pose, wrap_angle
from placewise_core.images import list_images
from placewise_core.odometry import OdometryTrack
from placewise_core.optics import Optics
from placewise_core.recordings.base import Recording, Shot
from placewise_core.tables import read_numbers, read_text

log = logging.getLogger(__name__)

COLD_IMAGES, LABELS, ODOMETRY = "std_cam", Path("localization", "places.lst"), Path("odom_scans", "odom.tdf")
ROOMS = {
    "CR": "corridor",
    "PA": "printer_area",
    "1PO": "office",
    "2PO": "office",
    "TL": "bathroom",
    "ST": "staircase",
    "KT": "kitchen",
    "LO": "large_office",
    "LAB": "laboratory",
    "TR": "terminal_room",
    "RL": "robotics_lab",
    "CNR": "conference_room",
}
LABEL = re.compile(rf'"?([^\s,;"]+)[\s,;"]+({"|".join(ROOMS)})\d?(-[AB])?"?')
NUMBER = r"([-+]?\d*\.?\d+(?:e[-+]?\d+)?)"
NAME = re.compile(rf"t{NUMBER}(?:_x{NUMBER}_y{NUMBER}_a{NUMBER})?", re.IGNORECASE)
FOCAL_LENGTHS = 320 / math.tan(math.radians(68.9 / 2)), 240 / math.tan(math.radians(54.4 / 2))
CAMERA = Camera(640, 480, *FOCAL_LENGTHS, 319.5, 239.5)
# Public readers of odom.tdf disagree on the fields of x, y and heading, so the frames' poses decide.
POSE_FIELDS, SECONDS, MICROSECONDS = ([8, 9, 11], [7, 8, 11]), 3, 4
CHECKED_FRAMES, LEAST_STEP, TOLERANCE = 10, 0.1, 0.3  # frames apart, metres, and a share of the step


class ColdSequence(Recording):
    optics = Optics(CAMERA)

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        rooms = read_rooms(path) if (path / LABELS).is_file() else {}
        shots = (_shot(image, rooms.get(image.name)) for image in list_images(path / COLD_IMAGES))
        self._shots = sorted(shots, key=lambda shot: shot.stamp)
        if not self._shots:
            raise FileError(path / COLD_IMAGES, "holds no images")
        self.has_poses = any(shot.true_pose for shot in self._shots)
        self._odometry = self._read_odometry(path / ODOMETRY) if (path / ODOMETRY).is_file() else None
        self.has_odometry = self._odometry is not None

    def __len__(self) -> int:
        return len(self._shots)

    def shots(self) -> Iterator[Shot]:
        track = self._odometry or OdometryTrack()
        return (shot._replace(odometry=track.at(shot.stamp)) for shot in self._shots)

    def _read_odometry(self, path: Path) -> OdometryTrack | None:
        try:
            rows = read_numbers(path, read_text(path), columns=12, may_have_more=True)
        except FileError as error:
            log.warning("%s; going on without odometry", error)
            return None
        stamps = rows[:, SECONDS] + 1e-6 * rows[:, MICROSECONDS]
        best = min((OdometryTrack.of(stamps, rows[:, fields]) for fields in POSE_FIELDS), key=self._mismatch)
        if self._mismatch(best) < TOLERANCE:
            return best
        log.warning("%s: the frames' poses do not confirm it; going on without odometry", path)
        return None

    def _mismatch(self, track: OdometryTrack) -> float:
        """Between its motions and the true ones. Most steps must agree, since one axis can fit by chance."""
        known = [(s.true_pose, pose) for s in self._shots if s.true_pose and (pose := track.at(s.stamp))]
        errors = []
        for (start, own_start), (end, own_end) in zip(
            known, known[min(CHECKED_FRAMES, len(known) // 2) :], strict=False
        ):
            if (step := start.distance_to(end)) > LEAST_STEP:
                true, own = start.motion_to(end), own_start.motion_to(own_end)
                errors.append(true.distance_to(own) / step + true.angle_to(own))
        return float(np.percentile(errors, 80)) if errors else math.inf


def read_rooms(folder: Path) -> dict[str, str]:
    """By the image's file name."""
    rooms = {}
    for number, line in enumerate(read_text(folder / LABELS).splitlines(), 1):
        if row := LABEL.fullmatch(line.strip()):
            rooms[row[1]] = ROOMS[row[2]]
        elif line.strip(" \t,;") and (rooms or ".jp" in line.lower()):  # anything else is a heading
            raise FileError(folder / LABELS, f"line {number} is not a file name and a room such as CR-A")
    return rooms


def _shot(image: Path, room: str | None) -> Shot:
    if not (name := NAME.fullmatch(image.stem)):
        raise FileError(image, "is not named as in COLD: t<seconds>_x<metres>_y<metres>_a<radians>")
    pose = Pose(float(name[2]), float(name[3]), wrap_angle(float(name[4]))) if name[2] else None
    return Shot(image.name, float(name[1]), image, None, pose, room)
