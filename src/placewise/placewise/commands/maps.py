"""`placewise map build`, `add` and `info`."""

from argparse import Namespace
from dataclasses import replace

import numpy as np

from placewise.commands.inputs import opened
from placewise.sightings import Lookout
from placewise_core.errors import FileError, PlacewiseError
from placewise_core.inference.identity import trunk_of
from placewise_core.optics import Optics
from placewise_core.recordings import Recording
from placewise_core.recordings.consistency import Poses, checked_poses
from sbow_localizer.maps.alignment import AlignmentError, NoOverlapError
from sbow_localizer.maps.keyframe_map import KeyframeMap
from sbow_localizer.maps.keyframes import Keyframes, check_size
from sbow_localizer.maps.map_file import AnyMap, load_map, save_map
from sbow_localizer.maps.merging import Addition
from sbow_localizer.presets import map_builder

ONE_DRIVE = "a map of the paper preset holds one drive"
ADRIFT = (
    "has only odometry, which is not in the frame of this map, so the map could seed AMCL with wrong poses; "
    "leave out --no-align to have it aligned"
)

Drive = tuple[Recording, Poses]


def build(options: Namespace) -> None:
    (first, poses), *others = _open(options)
    _check_kind(others, first.has_poses, first.is_anchored, options)
    if others and options.preset == "paper":
        raise PlacewiseError(ONE_DRIVE)
    lookout = Lookout(options.device, options.preset)
    builder = map_builder(options.preset)
    built = builder(
        first.name, lookout.keyframes(first, poses), not options.no_pictures, options.output.parent
    )
    built = replace(built, keyframes=replace(built.keyframes, is_anchored=first.is_anchored))
    _extend_and_save(built, others, lookout, options, append_routes=True)


def add(options: Namespace) -> None:
    base = load_map(options.map, options.preset)
    if not isinstance(base, KeyframeMap):
        raise FileError(options.map, ONE_DRIVE)
    drives = _open(options, base.keyframes.optics)
    _check_kind(drives, base.keyframes.is_metric, base.keyframes.is_anchored, options)
    _extend_and_save(base, drives, Lookout(options.device, base.preset), options, append_routes=False)


def info(options: Namespace) -> None:
    any_map = load_map(options.map)
    keyframes = any_map.keyframes
    print(f"{options.map}: {_summary(keyframes)}")
    for name, count in zip(keyframes.recordings, np.bincount(keyframes.sources), strict=True):
        print(f"recording: {name}, {count} keyframes")
    print(f"preset: {any_map.preset}\ntrunk: {trunk_of(any_map.preset)}")
    print("calibration:", "yes" if keyframes.camera else "no")
    mount = keyframes.optics.mount
    print("camera mount:", " ".join(f"{value:.3f}" for value in mount) if mount else "unknown")
    pictures = keyframes.pictures.size
    detail = any_map.edges.size + any_map.landmarks.nbytes if isinstance(any_map, KeyframeMap) else 0
    sizes = {
        "search": options.map.stat().st_size - pictures - detail,
        "verification": detail,
        "pictures": pictures,
    }
    print("size:", ", ".join(f"{size / 1e6:.1f} MB for {name}" for name, size in sizes.items()))
    if options.plot:
        from placewise.reports.plots import save_map_plot  # slow to import

        save_map_plot(keyframes, options.plot)


def _open(options: Namespace, mapped: Optics | None = None) -> list[Drive]:
    drives = []
    for path in options.recordings:
        recording = opened(options, path, mapped, to_map=True)
        check_size(path, 0 if recording.has_poses else len(recording))
        drives.append((recording, checked_poses(recording)))
        mapped = mapped or recording.optics
    return drives


def _check_kind(drives: list[Drive], is_metric: bool, is_anchored: bool, options: Namespace) -> None:
    for recording, _ in drives:
        if recording.has_poses != is_metric:
            raise FileError(recording.path, "drives with poses and drives without cannot share a map")
        if options.no_align and is_anchored and not recording.is_anchored:
            raise FileError(recording.path, ADRIFT)


def _extend_and_save(
    built: AnyMap, drives: list[Drive], lookout: Lookout, options: Namespace, append_routes: bool
) -> None:
    for recording, poses in drives:
        assert isinstance(built, KeyframeMap)
        addition = Addition(built, recording.name, lookout.keyframes(recording, poses), options.output.parent)
        before = len(built.keyframes)
        try:
            built = addition.unaligned() if options.no_align else addition.aligned()
        except AlignmentError as error:
            if not (append_routes and isinstance(error, NoOverlapError) and not recording.has_poses):
                may_trust = recording.is_anchored or not built.keyframes.is_anchored
                raise FileError(
                    recording.path, f"{error}" + "; --no-align adds it as it is" * may_trust
                ) from error
            print(f"{recording.path}: overlaps no earlier drive, so it becomes a separate stretch")
            built = addition.unaligned()
        print(f"{recording.path}: added {len(built.keyframes) - before} keyframes")
    save_map(built, options.output)
    print(f"{options.output}: {_summary(built.keyframes)}")


def _summary(keyframes: Keyframes) -> str:
    if not keyframes.is_metric:
        return f"route map of {len(keyframes)} keyframes; without poses, x counts frames"
    width, depth = np.ptp(keyframes.poses[:, :2], axis=0)
    source = "" if keyframes.is_anchored else ", by odometry alone"
    return f"metric map of {len(keyframes)} keyframes over {width:.1f} x {depth:.1f} m{source}"
