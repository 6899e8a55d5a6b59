"""`placewise locate` and `placewise replay`."""

import logging
from argparse import Namespace
from collections.abc import Iterator
from itertools import compress, starmap

from placewise.commands.inputs import opened
from placewise.commands.output import print_summary, write_table
from placewise.pipeline import Pipeline
from placewise.reports.journal import Journal
from placewise.reports.room_score import RoomScore
from placewise.sightings import Lookout
from placewise_core.drafts import replacing
from placewise_core.frames import Frame
from placewise_core.inference.heads import Features
from placewise_core.inference.perception import Perception
from placewise_core.recordings import Recording
from placewise_core.recordings.trajectory import write_trajectory
from placewise_core.values import confident
from pole_nbv_planner.detection.detector import PoleDetector
from sbow_localizer.maps.keyframes import Keyframes
from sbow_localizer.maps.map_file import load_map
from sbow_localizer.presets import localizer_for
from sbow_localizer.tracking.fix import AnyLocalizer, Fix
from wbn_place_categorizer.categorizer import Categorizer

log = logging.getLogger(__name__)

LAST_COLUMNS = ["reason", "floor"]
COLUMNS = ["frame", "stamp", "state", "recording", "keyframe", "x", "y", "yaw", "confidence", "offset_px"]


def locate(options: Namespace) -> None:
    any_map = load_map(options.map, options.preset)
    localizer, preset = localizer_for(any_map), any_map.preset
    recording = opened(options, options.recording, any_map.keyframes.optics)
    localizer.use_grid(recording.grid)
    journal = Journal(localizer.keyframes, recording, options.tolerance, keeps_samples=bool(options.report))

    def rows() -> Iterator[list[object]]:
        for frame, features, poles in Lookout(options.device, preset).watch(recording.with_progress()):
            if options.single_frame:
                localizer.reset()
            fix = localizer.update(frame, features, poles)
            journal.add(frame, fix)
            yield _cells(localizer.keyframes, frame, fix)

    write_table(options, COLUMNS + LAST_COLUMNS, rows())
    _warn(recording, localizer)
    print_summary(options, journal.summary())
    if options.tum:
        stamps, poses = (
            compress(journal.stamps, journal.localized),
            compress(journal.poses, journal.localized),
        )
        with replacing(options.tum) as draft:
            write_trajectory(draft, stamps, poses, ", as localized by Placewise")
    if options.report:
        from placewise.reports.locate import write_report  # slow to import

        write_report(options.report, journal)


def replay(options: Namespace) -> None:
    any_map = load_map(options.map, options.preset)
    localizer, preset = localizer_for(any_map), any_map.preset
    recording = opened(options, options.recording, any_map.keyframes.optics)
    localizer.use_grid(recording.grid)
    categorizer = Categorizer(options.room_model)
    pipeline = Pipeline(categorizer, PoleDetector(options.pole_model, preset), localizer)
    journal = Journal(localizer.keyframes, recording, options.tolerance, keeps_samples=False)
    rooms = RoomScore(categorizer.classes)

    def row(frame: Frame, features: Features) -> list[object]:
        if options.single_frame:
            pipeline.reset()
        outputs = pipeline.update(frame, features)
        journal.add(frame, outputs.fix)
        rooms.add(frame, outputs.category.name)
        poles = len(confident(outputs.poles))
        return _cells(localizer.keyframes, frame, outputs.fix, outputs.category.name, poles)

    seen = Perception(pipeline.heads, options.device, preset=preset).watch(recording.with_progress())
    write_table(options, [*COLUMNS, "category", "poles", *LAST_COLUMNS], starmap(row, seen))
    _warn(recording, localizer)
    print_summary(options, journal.summary() | rooms.summary())


def _cells(keyframes: Keyframes, frame: Frame, fix: Fix, *more: object) -> list[object]:
    source = keyframes.recording(fix.keyframe), keyframes.names[fix.keyframe]
    first = [frame.name, frame.stamp, fix.state, *source, *fix.pose, fix.summary.confidence, fix.offset_px]
    return [*first, *more, fix.summary.reason, keyframes.floor(fix.keyframe).name]


def _warn(recording: Recording, localizer: AnyLocalizer) -> None:
    for _, sentence in localizer.problems():
        log.warning("%s: %s", recording.path, sentence)
