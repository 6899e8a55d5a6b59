"""`placewise poles detect`."""

from argparse import Namespace

from placewise.commands.inputs import opened
from placewise.commands.output import perceived_frames, write_table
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
        for frame, features in perceived_frames(recording, [detector.head], options.device)
        for pole in detector.detect(frame, features)
    )
    write_table(options, ["frame", "x", "y_top", "y_bottom", "score", "bearing"], rows)
