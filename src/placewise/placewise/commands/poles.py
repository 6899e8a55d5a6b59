"""`placewise poles detect`."""

from argparse import Namespace

from placewise.commands.output import perceived_frames, write_table
from pole_nbv_planner.detection.detector import PoleDetector


def detect(options: Namespace) -> None:
    detector = PoleDetector(options.model, options.preset)
    rows = (
        [
            frame.name,
            pole.x,
            pole.y_top,
            pole.y_bottom,
            pole.score,
            frame.bearing(pole.x) if frame.camera else "",
        ]
        for frame, features in perceived_frames(options, [detector.head])
        for pole in detector.detect(frame, features)
    )
    write_table(options, ["frame", "x", "y_top", "y_bottom", "score", "bearing"], rows)
