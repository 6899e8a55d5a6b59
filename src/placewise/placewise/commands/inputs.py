"""Opens the recordings that a command was given."""

from argparse import Namespace
from pathlib import Path

from placewise_core.cameras import Mount
from placewise_core.errors import PlacewiseError
from placewise_core.optics import Optics
from placewise_core.recordings import Choices, Recording, open_recording
from placewise_core.recordings.calibration import read_ros_calibration


def opened(options: Namespace, path: Path, mapped: Optics | None = None, to_map: bool = False) -> Recording:
    """`mapped` are the optics of a map, which stand in for those that the recording lacks."""
    camera = read_ros_calibration(options.calibration) if options.calibration else None
    optics = Optics(camera, given_mount(options))
    recording = open_recording(
        path,
        Choices(options.image_topic, options.odom_topic, options.poses, optics, to_map, options.clock_offset),
    )
    recording.optics = recording.optics.or_else(mapped or Optics())
    return recording


def given_mount(options: Namespace) -> Mount | None:
    try:
        return Mount.from_numbers(options.camera_mount) if options.camera_mount else None
    except ValueError as error:
        raise PlacewiseError(f"--camera-mount: {error}") from error
