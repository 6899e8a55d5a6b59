"""`placewise rooms evaluate`."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.special import expit, softmax
from tqdm import tqdm

from placewise.commands.output import print_columns
from placewise.reports.rooms import MOST_NAMED, save_room_plot
from placewise_core.decoding import read_image
from placewise_core.errors import FileError, PlacewiseError
from placewise_core.inference.perception import Perception
from wbn_place_categorizer.categorizer import OUTPUTS, Categorizer
from wbn_place_categorizer.data.folders import read_pictures
from wbn_place_categorizer.data.pictures import RoomImages, class_names
from wbn_place_categorizer.scoring import Judgements


def evaluate(options: Namespace) -> None:
    """The model chooses among the classes that both it and the pictures have."""
    categorizer = Categorizer(options.model, options.preset)
    classes = class_names(options.classes) or categorizer.classes
    if unknown := set(classes) - set(categorizer.classes):
        raise PlacewiseError(f"--classes: the model does not know {', '.join(sorted(unknown))}")
    data = RoomImages.of(read_pictures(options.folders, classes), classes)
    if not data.classes:
        raise FileError(options.folders[0], "holds no pictures of a class that the model knows")
    perception = Perception([categorizer.head], options.device)
    seen = (perception(read_image(p.path)) for p in tqdm(data.pictures, disable=None, leave=False))
    logits, domain_logits, unknown_logits = map(
        np.array, zip(*([f[name] for name in OUTPUTS] for f in seen), strict=True)
    )
    columns = [categorizer.classes.index(name) for name in data.classes]
    judged = Judgements(data, logits[:, columns], softmax(domain_logits, axis=1), expit(unknown_logits))
    report(judged, categorizer.domains, options.plot)


def report(judged: Judgements, model_domains: Sequence[str], plot: Path | None) -> None:
    classes, confusion = judged.data.classes, judged.confusion()
    if len(classes) <= MOST_NAMED:
        rows = [
            [f"{number} {name}", *row, f"{100 * row[number - 1] / row.sum():.1f}" if row.any() else ""]
            for number, (name, row) in enumerate(zip(classes, confusion, strict=True), 1)
        ]
        print_columns([["true \\ predicted", *range(1, len(classes) + 1), "accuracy"], *rows])
    print(f"taken for unknown: {np.mean(judged.unfamiliarity[judged.is_familiar] > 0.5):.1%}")
    print(f"expected calibration error: {judged.calibration_error():.3f}")
    print(f"mean over classes: {100 * judged.accuracy():.1f}")
    if plot:
        save_room_plot(judged, model_domains, plot)
