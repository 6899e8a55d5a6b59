"""`placewise rooms predict`."""

from argparse import Namespace
from collections.abc import Iterator

from placewise.commands.output import perceived_frames, write_table
from wbn_place_categorizer.categorizer import Categorizer


def predict(options: Namespace) -> None:
    categorizer = Categorizer(options.model)
    columns = ["frame", "category", "confidence", *(f"p_{name}" for name in categorizer.classes)]
    frames = perceived_frames(options, [categorizer.head])

    def rows() -> Iterator[dict[str, object]]:
        for frame, features in frames:
            if options.single_frame:
                categorizer.reset()
            category = categorizer.update(frame, features)
            values = [frame.name, category.name, category.confidence, *category.probabilities.tolist()]
            yield dict(zip(columns, values, strict=True))

    write_table(options, columns, rows())
