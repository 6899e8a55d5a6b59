"""`placewise rooms predict`."""

from argparse import Namespace
from itertools import starmap

from placewise.commands.inputs import opened
from placewise.commands.output import print_summary, write_table
from placewise.reports.room_score import RoomScore
from placewise_core.frames import Frame
from placewise_core.inference.heads import Features
from placewise_core.inference.perception import Perception
from wbn_place_categorizer.categorizer import Categorizer


def predict(options: Namespace) -> None:
    categorizer = Categorizer(options.model, options.preset)
    recording, score = opened(options, options.recording), RoomScore(categorizer.classes)

    def row(frame: Frame, features: Features) -> list[object]:
        if options.single_frame:
            categorizer.reset()
        category = categorizer.update(frame, features)
        score.add(frame, category.name)
        return [frame.name, category.name, category.confidence, *category.probabilities.tolist()]

    columns = ["frame", "category", "confidence", *(f"p_{name}" for name in categorizer.classes)]
    seen = Perception([categorizer.head], options.device).watch(recording.with_progress())
    write_table(options, columns, starmap(row, seen))
    print_summary(options, score.summary())
