"""`placewise poles train` and `placewise poles evaluate`."""

from argparse import Namespace
from dataclasses import asdict, replace

from tqdm import tqdm

from placewise.commands.output import given
from placewise_core.decoding import read_image
from placewise_core.inference.devices import resolve_device
from placewise_core.inference.network import to_arrays
from placewise_core.inference.perception import Perception
from pole_nbv_planner.detection.detector import POLE_COLUMNS, POLE_MODEL, PoleDetector, pick_poles
from pole_nbv_planner.detection.labels import read_labels
from pole_nbv_planner.detection.scoring import ScoredImage, average_precision
from pole_nbv_planner.detection.training import DetectorTraining, train_detector

PAPER_WIDTH = 0.125


def train(options: Namespace) -> None:
    labelled = [item for folder in options.folders for item in read_labels(folder)]
    settings = DetectorTraining(PAPER_WIDTH if options.preset == "paper" else None)
    settings = replace(settings, **given(options, "width", "weights", "steps", "batch", "seed"))
    network = train_detector(labelled, settings, resolve_device(options.device))
    POLE_MODEL.save(options.output, to_arrays(network), {"training": asdict(settings)})
    print(f"{options.output}: trained on {len(labelled)} pictures")


def evaluate(options: Namespace) -> None:
    sets = [(folder, read_labels(folder)) for folder in options.folders]
    perception = Perception([PoleDetector(options.model, options.preset).head], options.device)
    for folder, labelled in sets:
        scored = []
        for item in tqdm(labelled, disable=None, leave=False):
            image = read_image(item.image)
            height, width = image.shape[:2]
            poles = pick_poles(perception(image)[POLE_COLUMNS], width, height)
            scored.append(ScoredImage(poles, item.poles, width, height))
        print(f"{folder}: AP {100 * average_precision(scored):.1f} on {len(scored)} pictures")
