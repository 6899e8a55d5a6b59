"""`placewise poles detect`."""

from argparse import Namespace

from placewise.commands.inputs import opened
from placewise.commands.output import write_table
from placewise_core.inference.perception import Perception
from pole_nbv_planner.detection.detector import PoleDetector


def detect(options: Namespace) -> None:
    detector = PoleDetector(options.model, options.preset)
    recording = opened(options, options.recording)
    rows = (
        [
            frame.name,
            pole.x,
            pole.y_top,
            pole.y_bottom,
            pole.score,
            pole.bearing if frame.pinhole else "",
        ]
        for frame, features in Perception([detector.head], options.device).watch(recording.with_progress())
        for pole in detector.detect(frame, features)
    )
    write_table(options, ["frame", "x", "y_top", "y_bottom", "score", "bearing"], rows)
