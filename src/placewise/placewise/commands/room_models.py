"""`placewise rooms train` and `placewise rooms evaluate`."""

from argparse import Namespace
from dataclasses import asdict

import numpy as np
from tqdm import tqdm

from placewise_core.errors import PlacewiseError
from placewise_core.images import read_image
from placewise_core.inference.batches import accelerated
from placewise_core.inference.devices import resolve_device
from placewise_core.inference.network import to_arrays
from placewise_core.inference.perception import Perception
from placewise_core.inference.trunk import Trunk
from placewise_core.storage import check_writable
from wbn_place_categorizer.categorizer import CLASS_LOGITS, ROOM_MODEL, Categorizer
from wbn_place_categorizer.dataset import class_name, read_domains
from wbn_place_categorizer.scoring import confusion_matrix, mean_class_accuracy
from wbn_place_categorizer.training import RoomTraining, train_rooms


def _chosen_classes(options: Namespace) -> list[str] | None:
    return list(dict.fromkeys(map(class_name, options.classes.split(",")))) if options.classes else None


def train(options: Namespace) -> None:
    check_writable(options.output)
    classes = _chosen_classes(options)
    data = read_domains(options.domains, classes)
    if missing := set(classes or ()) - set(data.classes):
        raise PlacewiseError(f"--classes: no domain has pictures of {', '.join(sorted(missing))}")
    if len(data.classes) < 2:
        raise PlacewiseError(f"training needs two classes or more; found only {data.classes[0]}")
    settings = RoomTraining(views=options.views, steps=options.steps, seed=options.seed)
    device = resolve_device(options.device)
    network = train_rooms(data, accelerated(Trunk(), device), settings, device)
    details = {"classes": data.classes, "domains": data.domains, "training": asdict(settings)}
    ROOM_MODEL.save(options.output, to_arrays(network), details)
    print(f"{options.output}: {len(data.classes)} classes, from {len(data.paths)} pictures")


def evaluate(options: Namespace) -> None:
    """The model chooses among the classes that both it and the pictures have."""
    categorizer = Categorizer(options.model)
    classes = _chosen_classes(options) or categorizer.classes
    if unknown := set(classes) - set(categorizer.classes):
        raise PlacewiseError(f"--classes: the model does not know {', '.join(sorted(unknown))}")
    data = read_domains(options.domains, classes)
    perception = Perception([categorizer.head], options.device)
    logits = np.stack([perception(read_image(path))[CLASS_LOGITS] for path in tqdm(data.paths, disable=None)])
    predictions = logits[:, [categorizer.classes.index(name) for name in data.classes]].argmax(axis=1)
    confusion = confusion_matrix(data.labels, predictions, len(data.classes))
    print(f"{'class':20}{'pictures':>9}{'accuracy':>9}")
    for name, right, total in zip(data.classes, confusion.diagonal(), confusion.sum(axis=1), strict=True):
        print(f"{name:20}{total:9}{100 * right / total:9.1f}")
    print(f"{'mean over classes':29}{100 * mean_class_accuracy(confusion):9.1f}")
