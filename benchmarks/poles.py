"""The pole detectors' figures: precision on unseen sequences, recurrence across seasons, and time.

./run placewise sim poles --seed 100 -o SIMULATED
./run python benchmarks/poles.py DATA SIMULATED --models FOLDER
"""

import argparse
import csv
import subprocess
from collections.abc import Callable
from functools import partial
from itertools import permutations
from pathlib import Path

import cv2
import numpy as np
from scipy.signal import find_peaks

from placewise.bench.timing import median_ms
from placewise_core.decoding import read_image
from placewise_core.frames import Frame
from placewise_core.inference.heads import Head
from placewise_core.inference.perception import Perception
from placewise_core.values import Pole, confident
from pole_nbv_planner.detection.detector import PoleDetector
from pole_nbv_planner.detection.labels import read_labels
from pole_nbv_planner.detection.scoring import NEAR, ScoredImage, average_precision
from wbn_place_categorizer.categorizer import Categorizer

SEQUENCES = ("0001TP", "0006R0", "0016E5")
TOLERANCES = (NEAR, 35 / 1024)  # as for precision, and as for the offsets of these pictures
Detect = Callable[[np.ndarray], list[Pole]]


def sobel_peaks(image: np.ndarray) -> list[Pole]:
    """Of the vertical edges' energy in each column, best first."""
    energy = np.abs(cv2.Sobel(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), cv2.CV_32F, 1, 0)).mean(axis=0)
    smooth = cv2.GaussianBlur(energy[None], (0, 0), len(energy) / 240)[0]
    peaks = sorted(find_peaks(smooth, distance=NEAR * len(energy))[0], key=lambda x: -smooth[x])
    return [Pole(x, 0, len(image), smooth[x]) for x in peaks]


def detector(model: Path | None, preset: str, *other_heads: Head) -> Detect:
    poles = PoleDetector(model, preset)
    perception = Perception([poles.head, *other_heads], threads=1)
    return lambda image: poles.detect(Frame("", 0, image), perception(image))


def precision(detect: Detect, folder: Path) -> float:
    pairs = ((read_image(item.image), item.poles) for item in read_labels(folder))
    return 100 * average_precision(ScoredImage(detect(i), poles, *i.shape[1::-1]) for i, poles in pairs)


def recurrence(found: dict[tuple[str, str], np.ndarray], offsets: dict[tuple[str, str], float]) -> str:
    """Over all ordered pairs of visits to a place: the poles of one that recur, if in the other's view."""
    gaps = []
    for first, second in permutations(found, 2):
        if first[1] == second[1]:
            expected = found[first] - offsets[first] + offsets[second]
            gaps += [np.abs(found[second] - x).min(initial=1) for x in expected if 0 <= x <= 1]
    shares = ", ".join(f"{np.mean(np.less_equal(gaps, near)):.1%} within {near:.1%}" for near in TOLERANCES)
    return f"{shares} of the width; {np.mean([len(poles) for poles in found.values()]):.1f} a picture"


def seasons(folder: Path, detectors: dict[str, Detect]) -> None:
    with (folder / "offsets.csv").open() as file:
        shifts = {(row["visit"], row["frame"]): float(row["offset_px"]) for row in csv.DictReader(file)}
    images = {key: read_image(folder.joinpath(*key)) for key in shifts}
    offsets = {key: shift / images[key].shape[1] for key, shift in shifts.items()}
    for name, detect in detectors.items():
        ours = {key: confident(detect(image)) for key, image in images.items()}
        as_many = {key: sobel_peaks(image)[: len(ours[key])] for key, image in images.items()}
        for label, poles in ((name, ours), ("as many Sobel peaks", as_many)):
            across = {key: np.array([pole.x for pole in poles[key]]) / images[key].shape[1] for key in poles}
            print(f"Recurrence, {label}: {recurrence(across, offsets)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("simulated", type=Path)
    parser.add_argument("--models", type=Path, required=True, help="keeps the models of the folds")
    options = parser.parse_args()
    camvid = options.data / "camvid"
    print("AP, Sobel:", *(f"{precision(sobel_peaks, camvid / name):.1f}" for name in SEQUENCES))
    scores = []
    for left_out in SEQUENCES:
        if not (model := options.models / f"default-without-{left_out}").exists():
            folders = [camvid / name for name in SEQUENCES if name != left_out] + [options.simulated]
            subprocess.run(["placewise", "poles", "train", *folders, "-o", model], check=True)
        scores.append(precision(detector(model, "default"), camvid / left_out))
    print("AP, default:", *(f"{score:.1f}" for score in scores), f"mean {np.mean(scores):.1f}", flush=True)

    shipped = {preset: detector(None, preset) for preset in ("default", "paper")}
    print(f"AP, paper, which has not seen 0006R0: {precision(shipped['paper'], camvid / '0006R0'):.1f}")
    seasons(options.data / "nclt_seasons", shipped)
    # Without any head, the runtime would leave out the trunk's last blocks.
    image, rooms = read_image(read_labels(camvid / SEQUENCES[0])[0].image), Categorizer().head
    trunk = Perception([rooms], threads=1)
    for preset in shipped:
        detect = detector(None, preset, rooms)
        extra = [
            median_ms(partial(detect, image), 10) - median_ms(partial(trunk, image), 10) for _ in range(9)
        ]
        print(f"Time beyond the trunk on one core, {preset}: {np.median(extra):.1f} ms")


if __name__ == "__main__":
    main()
