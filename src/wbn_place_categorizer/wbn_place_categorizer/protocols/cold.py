"""The experiments on COLD."""

import logging
from collections.abc import Iterator, Mapping
from itertools import combinations, product
from pathlib import Path

import numpy as np

from placewise_core.images import subfolders
from wbn_place_categorizer.data.cold import read_sequence
from wbn_place_categorizer.data.pictures import Picture
from wbn_place_categorizer.protocols.experiment import Experiment

log = logging.getLogger(__name__)

CLASSES = ("printer_area", "corridor", "bathroom", "office")
LABORATORIES = {"Fr": "freiburg", "Lj": "ljubljana", "Sa": "saarbr"}
LIGHTS = {"C": "cloudy", "N": "night", "S": "sunny"}
# For each sequence of the paper, the folders that can hold it, in order of preference.
SEQUENCES: dict[str, tuple[str, ...]]
SEQUENCES = {f"{lab}.{light}": (f"seq1_{LIGHTS[light]}1",) for lab, light in product(LABORATORIES, LIGHTS)}
SEQUENCES |= {"Sa.C": ("seq1_cloudy2", "seq2_cloudy1"), "Sa.S": ("seq3_sunny1", "seq4_sunny1")}
PAIRS = (("Fr.C", "Sa.C"), ("Fr.C", "Sa.N"), ("Lj.S", "Fr.C"), ("Lj.S", "Sa.N"))
PAIRED_SEQUENCES = {name: SEQUENCES[name] for name in ("Fr.C", "Lj.S", "Sa.C")} | {"Sa.N": ("seq2_night1",)}
SPLITS, TRAINING_SHARE = 5, 0.75


def unseen_lighting(root: Path) -> Iterator[Experiment]:
    """Table I."""
    return _across(root, {t: [s for s in SEQUENCES if s != t and s[:2] == t[:2]] for t in SEQUENCES})


def unseen_laboratory(root: Path) -> Iterator[Experiment]:
    """Table II."""
    return _across(root, {t: [s for s in SEQUENCES if s != t and s[-1] == t[-1]] for t in SEQUENCES})


def unseen_both(root: Path) -> Iterator[Experiment]:
    """Fig. 5: Saarbrücken in each light, from Freiburg and Ljubljana in each pair of lights."""
    lights = product(LIGHTS, repeat=3)
    return _across(root, {f"Fr.{f} + Lj.{lj} to Sa.{s}": [f"Fr.{f}", f"Lj.{lj}"] for f, lj, s in lights})


def adaptation(root: Path) -> Iterator[Experiment]:
    """Fig. 3: training has part of the target, with the labels of only some classes. The target is last."""
    found = _read(root, PAIRED_SEQUENCES)
    for source, target in (*PAIRS, *(pair[::-1] for pair in PAIRS)):
        for count, split in product(range(len(CLASSES), 0, -1), range(SPLITS)):
            if {source, target} <= set(found):
                (known, _), (seen, test) = _split(found[source], split), _split(found[target], split)
                for labelled in combinations(CLASSES, count):
                    partly = [p if p.kind in labelled else p._replace(kind=None) for p in seen]
                    yield Experiment(f"{source} to {target}, {count} labelled", known + partly, test)


def _across(root: Path, sources_of: Mapping[str, list[str]]) -> Iterator[Experiment]:
    """Each name ends in its target sequence."""
    found = _read(root, SEQUENCES)
    for name, sources in sources_of.items():
        if {*sources, target := name.split()[-1]} <= set(found):
            yield Experiment(name, [p for source in sources for p in found[source]], found[target])


def _read(root: Path, sequences: Mapping[str, tuple[str, ...]]) -> dict[str, list[Picture]]:
    found = {}
    for name, choices in sequences.items():
        labs = [lab for lab in subfolders(root) if LABORATORIES[name[:2]] in lab.name.lower()]
        if folders := [path for choice in choices for lab in labs for path in _named(lab, choice)]:
            found[name] = [p for p in read_sequence(folders[0], name) if p.kind in CLASSES]
        else:
            log.warning("%s: no %s for %s; leaving its experiments out", root, choices[0], name)
    return found


def _named(laboratory: Path, sequence: str) -> list[Path]:
    """Directly inside, or in a folder for part A or B."""
    return [*laboratory.glob(sequence), *laboratory.glob(f"*/{sequence}")]


def _split(pictures: list[Picture], seed: int) -> tuple[list[Picture], list[Picture]]:
    shuffled = [pictures[index] for index in np.random.default_rng(seed).permutation(len(pictures))]
    cut = round(TRAINING_SHARE * len(pictures))
    return shuffled[:cut], shuffled[cut:]
