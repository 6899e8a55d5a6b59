"""Through the command line, on a short and a long recording."""

import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

import psutil

from placewise.bench.material import QUALITY, VGA, Material, enlarged
from placewise.bench.timing import Figure, median_ms
from placewise_core.errors import PlacewiseError
from placewise_core.geometry import Pose
from placewise_core.images import encode_jpeg
from placewise_core.recordings.calibration import write_ros_calibration
from placewise_core.recordings.folder import CAMERA_FILE, ODOMETRY_FILE, POSES_FILE
from placewise_core.recordings.trajectory import write_trajectory

PLACEWISE = [sys.executable, "-m", "placewise"]
POLL_SECONDS = 0.02
WARM_UP_FRAMES = 1  # fills the cache of networks


def commands(material: Material, lengths: Sequence[int]) -> Iterator[Figure]:
    yield Figure("placewise --help", median_ms(lambda: _run(["--help"], 0.001), 5) / 1000, "s")
    site, out, device = material.map_file(), material.folder / "output", ["--device", material.device]
    for length in (WARM_UP_FRAMES, *lengths):
        drive = _long_drive(material, length)
        runs: dict[str, list[object]] = {
            "replay": ["replay", site, drive, "--csv", out, *device],
            "map build": ["map", "build", drive, "-o", out.with_suffix(".map"), *device],
            "locate": ["locate", site, drive, "--csv", out, *device],
            "rooms predict": ["rooms", "predict", drive, "--csv", out, *device],
            "poles detect": ["poles", "detect", drive, "--csv", out, *device],
            "bag convert": ["bag", "convert", drive, "-o", out.with_name("bag")],
        }
        for name, arguments in runs.items():
            start, peak = time.perf_counter(), _run(arguments)
            each = 1000 * (time.perf_counter() - start) / length
            if length in lengths:
                yield Figure(f"{name}, {length:,} frames", each, "ms a frame", f"{peak / 1e6:.0f} MB at most")
        shutil.rmtree(drive)
        shutil.rmtree(out.with_name("bag"))


def _run(arguments: Sequence[object], poll_seconds: float = POLL_SECONDS) -> int:
    """The most memory that it held."""
    peak, process = 0, psutil.Popen([*PLACEWISE, *map(str, arguments)], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        time.sleep(poll_seconds)
    if process.returncode:
        raise PlacewiseError(f"`placewise {arguments[0]}` failed")
    return peak


def _long_drive(material: Material, length: int) -> Path:
    """Laps of the later drive, side by side."""
    (folder := material.folder / f"drive-{length}").mkdir()
    frames = [enlarged(frame, VGA) for frame in material.frames]
    for number, jpeg in enumerate(islice(cycle(encode_jpeg(f.image, QUALITY) for f in frames), length)):
        (folder / f"{number}.jpg").write_bytes(jpeg)
    if frames[0].camera:
        write_ros_calibration(folder / CAMERA_FILE, frames[0].camera)
    for name, poses in (
        (POSES_FILE, [f.true_pose for f in frames]),
        (ODOMETRY_FILE, [f.odometry for f in frames]),
    ):
        if len(known := list(filter(None, poses))) == len(frames):
            laps = (Pose(0, 100 * (n // len(known)), 0).after(known[n % len(known)]) for n in range(length))
            write_trajectory(folder / name, (1 + n / 5 for n in range(length)), laps)
    return folder
