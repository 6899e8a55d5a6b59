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
from sbow_localizer.maps.keyframes import Floor, Keyframes, as_text, check_size
from sbow_localizer.maps.map_file import AnyMap, load_map, save_map
from sbow_localizer.maps.merging import Addition
from sbow_localizer.presets import map_builder

ONE_DRIVE = "a map of the paper preset holds one drive"
ADRIFT = (
    "has only odometry, which is not in the frame of this map, so the map could seed AMCL with wrong poses; "
    "leave out --no-align to have it aligned"
)
OTHER_FLOOR = "If it is of another floor that looks alike, add it with --floor NAME instead"

Drive = tuple[Recording, Poses]


def build(options: Namespace) -> None:
    (first, poses), *others = _open(options)
    floor = _new_floor(first, options)
    _check_kind(others, floor, options)
    if others and options.preset == "paper":
        raise PlacewiseError(ONE_DRIVE)
    lookout = Lookout(options.device, options.preset)
    builder = map_builder(options.preset)
    built = builder(
        first.name, lookout.keyframes(first, poses), not options.no_pictures, options.output.parent
    )
    built = replace(built, keyframes=replace(built.keyframes, floors=[floor]))
    _extend_and_save(built, others, floor, lookout, options, append_routes=True)


def add(options: Namespace) -> None:
    base = load_map(options.map, options.preset)
    if not isinstance(base, KeyframeMap):
        raise FileError(options.map, ONE_DRIVE)
    drives, floors = _open(options, base.keyframes.optics), base.keyframes.floors
    floor: Floor | None = floors[0] if len(floors) == 1 else None
    if options.floor is not None:
        floor = next((f for f in floors if f.name == options.floor), _new_floor(drives[0][0], options))
    if floor:
        _check_kind(drives, floor, options)
    elif options.no_align:
        raise FileError(options.map, "has several floors, so --no-align needs --floor")
    _extend_and_save(base, drives, floor, Lookout(options.device, base.preset), options, append_routes=False)


def info(options: Namespace) -> None:
    any_map = load_map(options.map)
    keyframes = any_map.keyframes
    print(f"{options.map}: {_summary(keyframes)}")
    for number, floor in enumerate(keyframes.floors):
        if floor.name or len(keyframes.floors) > 1:
            print(f"floor: {floor.name or '(no name)'}, {_floor_summary(keyframes, number)}")
        for drive, count in zip(keyframes.drives, np.bincount(keyframes.drive_ids), strict=True):
            if drive.floor == number:
                print(f"recording: {drive.name}, {count} keyframes")
    print(f"preset: {any_map.preset}\ntrunk: {trunk_of(any_map.preset)}")
    print("calibration:", "yes" if all(camera.view for camera in keyframes.cameras) else "no")
    mount = keyframes.optics.mount
    print("camera mount:", " ".join(f"{value:.3f}" for value in mount) if mount else "unknown")
    pictures = keyframes.pictures.size
    detail = any_map.edges.size + any_map.corners.nbytes if isinstance(any_map, KeyframeMap) else 0
    detail += keyframes.scans.size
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


def _new_floor(first: Recording, options: Namespace) -> Floor:
    return Floor(as_text(options.floor or ""), first.has_poses, first.is_anchored)


def _check_kind(drives: list[Drive], floor: Floor, options: Namespace) -> None:
    for recording, _ in drives:
        if recording.has_poses != floor.is_metric:
            cause = "drives with poses and drives without cannot share a floor"
            raise FileError(recording.path, f"{cause}; `map add --floor NAME` starts another")
        if options.no_align and floor.is_anchored and not recording.is_anchored:
            raise FileError(recording.path, ADRIFT)


def _extend_and_save(
    built: AnyMap,
    drives: list[Drive],
    floor: Floor | None,
    lookout: Lookout,
    options: Namespace,
    append_routes: bool,
) -> None:
    """Without `floor`, each drive goes to the one on which it is found."""
    for recording, poses in drives:
        assert isinstance(built, KeyframeMap)
        aligns = not options.no_align and floor in (None, *built.keyframes.floors)
        sightings, before = lookout.keyframes(recording, poses), len(built.keyframes)
        addition = Addition(built, recording.name, sightings, options.output.parent, floor, aligns)
        built = _aligned(addition, recording, append_routes) if aligns else addition.unaligned()
        added, total = len(built.keyframes) - before, len(addition.drive.keyframes)
        where = f" to floor {addition.floor.name}" * bool(addition.floor.name)
        left_out = f", and left out {total - added} that are not on the route" * (added < total)
        print(f"{recording.path}: added {added} keyframes{where}{left_out}")
        if addition.matched and options.floor is None:
            print(f"{recording.path}: {addition.matched} of {total} keyframes matched the map. {OTHER_FLOOR}")
    save_map(built, options.output)
    print(f"{options.output}: {_summary(built.keyframes)}")


def _aligned(addition: Addition, recording: Recording, append_routes: bool) -> KeyframeMap:
    try:
        return addition.aligned(may_share_frame=recording.is_anchored and addition.floor.is_anchored)
    except AlignmentError as error:
        if append_routes and isinstance(error, NoOverlapError) and not recording.has_poses:
            print(f"{recording.path}: overlaps no earlier drive, so it becomes a separate stretch")
            print(f"{recording.path}: {OTHER_FLOOR}")
            return addition.unaligned()
        may_trust = recording.is_anchored or not addition.floor.is_anchored
        remedies = (
            "; --floor NAME starts a floor of its own" + ", and --no-align adds it as it is" * may_trust
        )
        raise FileError(recording.path, f"{error}{remedies}") from error


def _summary(keyframes: Keyframes) -> str:
    if len(keyframes.floors) == 1:
        return _floor_summary(keyframes, 0)
    return f"map of {len(keyframes)} keyframes on {len(keyframes.floors)} floors"


def _floor_summary(keyframes: Keyframes, number: int) -> str:
    floor, poses = keyframes.floors[number], keyframes.poses[keyframes.floor_ids == number]
    if not floor.is_metric:
        return f"route map of {len(poses)} keyframes; without poses, x counts frames"
    width, depth = np.ptp(poses[:, :2], axis=0)
    source = "" if floor.is_anchored else ", by odometry alone"
    return f"metric map of {len(poses)} keyframes over {width:.1f} x {depth:.1f} m{source}"
