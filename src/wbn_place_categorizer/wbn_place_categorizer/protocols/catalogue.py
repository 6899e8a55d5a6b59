"""Each protocol's experiments, networks and schedules, and the accuracies that the paper reports."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from placewise_core.images import subfolders
from wbn_place_categorizer.data.pictures import DEFAULT_CLASSES
from wbn_place_categorizer.data.sped import read_cameras
from wbn_place_categorizer.data.vpc import LABELS, read_home
from wbn_place_categorizer.protocols import cold
from wbn_place_categorizer.protocols.experiment import Experiment

AVERAGE = "average"
MONTHS = {"02": "February", "08": "August"}


def unseen_home(root: Path) -> Iterator[Experiment]:
    """Table III."""
    homes = [folder for folder in subfolders(root) if (folder / LABELS).is_file()]
    pictures = [p for home in homes for p in read_home(home, home.name) if p.kind in DEFAULT_CLASSES[:5]]
    for home in homes if len(homes) > 1 else ():
        training, test = ([p for p in pictures if (p.domain == home.name) == side] for side in (False, True))
        yield Experiment(re.sub(r"(?i)^home\s*", "H", home.name), training, test)


def month_to_month(root: Path) -> Iterator[Experiment]:
    """Table V, on the cameras that have both months."""
    pictures = read_cameras(root)
    in_both = set.intersection(*({p.kind for p in pictures if p.domain == month} for month in MONTHS))
    by_month = {
        name: [p for p in pictures if p.domain == m and p.kind in in_both] for m, name in MONTHS.items()
    }
    for source, target in (("February", "August"), ("August", "February")) if in_both else ():
        yield Experiment(f"{source} to {target}", by_month[source], by_month[target])


@dataclass(frozen=True)
class Protocol:
    experiments: Callable[[Path], Iterator[Experiment]]
    networks: tuple[str, ...]
    normalizations: tuple[str, ...]
    # Where the paper's recipe for a network differs from the one for COLD.
    changes: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    columns: tuple[str, ...] = ()
    rows: Mapping[tuple[str, str], tuple[float, ...]] = field(default_factory=dict)
    remark: str = ""

    def published(self, network: str, normalization: str) -> dict[str, float]:
        return dict(zip(self.columns, self.rows.get((network, normalization), ()), strict=False))


FINE_TUNED, GENERALIZING = ("alexnet", "resnet10"), ("bn", "wbn", "wbn-star")
PROTOCOLS = {
    "cold-lighting": Protocol(
        cold.unseen_lighting,
        FINE_TUNED,
        GENERALIZING,
        columns=("Fr.C", "Fr.N", "Fr.S", "Lj.C", "Lj.N", "Lj.S", "Sa.C", "Sa.N", "Sa.S", AVERAGE),
        rows={
            ("alexnet", "bn"): (97.3, 89.1, 97.4, 92.9, 64.4, 94.2, 75.6, 69.7, 44.0, 80.5),
            ("alexnet", "wbn"): (98.1, 91.3, 97.1, 93.1, 65.1, 94.1, 77.7, 68.8, 50.2, 81.7),
            ("alexnet", "wbn-star"): (97.1, 91.9, 98.0, 93.9, 65.6, 95.0, 77.2, 69.9, 49.9, 82.1),
            ("resnet10", "bn"): (97.7, 82.2, 90.7, 89.5, 61.2, 90.3, 70.7, 73.0, 38.7, 77.1),
            ("resnet10", "wbn"): (98.1, 81.8, 94.1, 94.5, 61.7, 93.7, 75.8, 76.9, 37.8, 79.4),
            ("resnet10", "wbn-star"): (97.9, 81.3, 93.4, 94.7, 65.1, 94.6, 78.1, 76.5, 38.5, 80.0),
        },
    ),
    "cold-laboratory": Protocol(
        cold.unseen_laboratory,
        FINE_TUNED,
        GENERALIZING,
        columns=("Fr.C", "Sa.C", "Lj.C", "Fr.N", "Sa.N", "Lj.N", "Fr.S", "Lj.S", "Sa.S", AVERAGE),
        rows={
            ("alexnet", "bn"): (26.0, 38.4, 34.4, 27.9, 26.6, 33.1, 28.8, 34.2, 25.1, 30.5),
            ("alexnet", "wbn"): (25.8, 38.2, 33.0, 29.4, 26.6, 34.8, 30.3, 36.9, 25.1, 31.1),
            ("alexnet", "wbn-star"): (25.9, 40.3, 33.4, 28.0, 27.6, 34.9, 31.5, 44.3, 28.6, 32.7),
            ("resnet10", "bn"): (37.9, 40.9, 39.3, 30.8, 48.3, 41.2, 30.6, 40.6, 27.6, 37.5),
            ("resnet10", "wbn"): (37.3, 39.5, 42.6, 40.4, 51.8, 41.0, 33.8, 39.6, 30.8, 39.6),
            ("resnet10", "wbn-star"): (36.6, 40.3, 40.0, 41.2, 56.2, 45.2, 35.4, 39.4, 25.6, 40.0),
        },
    ),
    "cold-both": Protocol(
        cold.unseen_both,
        ("alexnet",),
        ("bn", "wbn-star"),
        remark="The paper gives only a histogram: WBN* beats BN in 22 of 27, mostly by 1 to 5 points.",
    ),
    "cold-adaptation": Protocol(
        cold.adaptation,
        ("alexnet",),
        ("plain", "bn", "da-bn"),
        remark="The paper gives only a plot: DA-BN leads, and more so as target classes lose their labels.",
    ),
    "vpc": Protocol(
        unseen_home,
        FINE_TUNED,
        ("plain", *GENERALIZING),
        changes={"alexnet": {"steps": 2000, "batch": 128}, "resnet10": {"steps": 2000}},
        columns=("H1", "H2", "H3", "H4", "H5", "H6", AVERAGE),
        rows={
            ("alexnet", "plain"): (49.8, 53.4, 49.2, 64.4, 41.0, 43.4, 50.2),
            ("alexnet", "bn"): (54.5, 54.6, 55.6, 69.7, 41.8, 45.9, 53.7),
            ("alexnet", "wbn"): (54.7, 51.9, 61.8, 70.6, 43.9, 46.5, 54.9),
            ("alexnet", "wbn-star"): (53.5, 54.6, 55.7, 68.1, 44.3, 49.9, 54.3),
            ("resnet10", "bn"): (55.8, 47.4, 64.0, 69.9, 42.8, 50.4, 55.0),
            ("resnet10", "wbn"): (55.7, 49.5, 64.7, 70.2, 42.1, 52.0, 55.7),
            ("resnet10", "wbn-star"): (56.8, 50.9, 64.1, 69.3, 45.1, 51.6, 56.5),
        },
    ),
    "sped": Protocol(
        month_to_month,
        ("amosnet", "alexnet-scratch"),
        ("plain", "bn", "wbn"),
        columns=("February to August", "August to February"),
        rows={
            ("amosnet", "plain"): (83.7, 71.2),
            ("amosnet", "bn"): (88.8, 82.7),
            ("amosnet", "wbn"): (90.3, 86.1),
            ("alexnet-scratch", "plain"): (83.6, 73.9),
            ("alexnet-scratch", "bn"): (88.9, 83.1),
            ("alexnet-scratch", "wbn"): (90.5, 87.0),
        },
    ),
}
