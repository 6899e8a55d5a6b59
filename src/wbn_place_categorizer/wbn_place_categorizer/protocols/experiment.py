"""One training set and one test set."""

from dataclasses import dataclass

from wbn_place_categorizer.data.pictures import Picture


@dataclass(frozen=True)
class Experiment:
    name: str  # experiments that share one are averaged
    training: list[Picture]
    test: list[Picture]
