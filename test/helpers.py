import csv
import shutil
import subprocess
import sys
from dataclasses import replace

from placewise_core.recordings.trajectory import write_trajectory

PLACEWISE = [sys.executable, "-m", "placewise"]


def placewise(*arguments):
    return subprocess.run([*PLACEWISE, *map(str, arguments)], capture_output=True, text=True, timeout=400)


def succeed(*arguments):
    result = placewise(*arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def changed(views, **fields):
    """The same sightings with other values in their frames."""
    return [(replace(frame, **fields), features, poles) for frame, features, poles in views]


def track(localizer, views):
    return [localizer.update(*view) for view in views]


def excerpt(recording, frames, folder, poses=True):
    """Copy some frames of an image folder into a new one."""
    folder.mkdir()
    for index in frames:
        shutil.copy(recording.images[index], folder)
    if poses:
        stamps = [recording.stamps[index] for index in frames]
        write_trajectory(folder / "poses.txt", stamps, [recording.poses[index] for index in frames])
        write_trajectory(folder / "odometry.txt", stamps, [recording.odometry[index] for index in frames])
        shutil.copy(recording.path / "camera.yaml", folder)
    return folder
