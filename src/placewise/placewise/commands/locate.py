"""`placewise locate` and `placewise replay`."""

from argparse import Namespace
from itertools import starmap

from placewise.commands.output import perceived_frames, write_table
from placewise.pipeline import Pipeline
from placewise_core.frames import Frame
from placewise_core.inference.heads import Features
from pole_nbv_planner.detection.detector import PoleDetector, confident
from sbow_localizer.keyframe_map import KeyframeMap
from sbow_localizer.localizer import Fix, Localizer
from wbn_place_categorizer.categorizer import Categorizer

COLUMNS = ["frame", "stamp", "state", "recording", "keyframe", "x", "y", "yaw", "confidence", "offset_px"]


def locate(options: Namespace) -> None:
    localizer = Localizer(KeyframeMap.load(options.map))

    def row(frame: Frame, features: Features) -> list[object]:
        if options.single_frame:
            localizer.reset()
        return _cells(localizer.map, frame, localizer.update(frame, features))

    write_table(options, COLUMNS, starmap(row, perceived_frames(options, [])))


def replay(options: Namespace) -> None:
    keyframe_map = KeyframeMap.load(options.map)
    pipeline = Pipeline(
        Categorizer(options.room_model), PoleDetector(options.pole_model), Localizer(keyframe_map)
    )

    def row(frame: Frame, features: Features) -> list[object]:
        if options.single_frame:
            pipeline.reset()
        outputs = pipeline.update(frame, features)
        return [
            *_cells(keyframe_map, frame, outputs.fix),
            outputs.category.name,
            len(confident(outputs.poles)),
        ]

    write_table(
        options, [*COLUMNS, "category", "poles"], starmap(row, perceived_frames(options, pipeline.heads))
    )


def _cells(keyframe_map: KeyframeMap, frame: Frame, fix: Fix) -> list[object]:
    source = keyframe_map.recording(fix.keyframe), keyframe_map.names[fix.keyframe]
    return [frame.name, frame.stamp, fix.state, *source, *fix.pose, fix.summary.confidence, fix.offset_px]
