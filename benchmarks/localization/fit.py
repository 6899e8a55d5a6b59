"""Fits the weights of the localizer's decision, and validates them by leaving each data set out.

./run python benchmarks/localization/fit.py DATA [--preset fast] [--cache FOLDER]

Paste the result into `sbow_localizer/settings.py`. Held-out routes and test worlds are not run.
"""

import argparse
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import routes
from material import Material
from methods import map_of
from scipy.optimize import minimize

from sbow_localizer.settings import SETTINGS, Cues, Settings, Weights
from sbow_localizer.tracking.decision import answers, cues_of
from sbow_localizer.tracking.hypothesis import Sight
from sbow_localizer.tracking.localizer import Localizer

# The cues that each question may use, and the sign of their weights. The bias is where the search starts.
SIGNS = Weights(
    place=Cues(bias=3, streak=1, log_support=1, solved=1, scan=1),
    other_light=Cues(bias=-3, streak=1, log_support=1, capped_resemblance=1, same_light=-1),
    same_detail=Cues(bias=0.1, recent_support=1, resemblance=1, solved=1, apart=1, agreed=1),
)
# Far more of these frames are look-alikes than a robot meets, so each counts for less.
WRONG_WEIGHT = 0.25
RIDGE, LABEL_NOISE, SHORTEST_ROUTE = 3e-5, 0.01, 60
UNFITTED = ("repeated", "twin floor", "carried")  # exact copies, which no cue can tell apart


class Samples(NamedTuple):
    """Of one route, for each frame whose leading hypothesis matched the view."""

    data_set: str
    name: str
    mapped: int  # frames of the route
    cues: np.ndarray
    shares: np.ndarray
    is_right: np.ndarray
    goes_on: np.ndarray  # from the frame before


def collect(material: Material, names: Sequence[str]) -> Iterator[Samples]:
    for name in names:
        is_simulated = name == "gazebo"
        found = (
            routes.gazebo(material, routes.DEVELOPMENT_WORLD)
            if is_simulated
            else routes.DATA_SETS[name](material)
        )
        mapped = None
        for route in found:
            if route.is_held_out or (is_simulated and route.name.startswith(UNFITTED)):
                continue
            if route.floors is not mapped:
                mapped, localizer = route.floors, Localizer(map_of(route.floors, material.preset))
            yield _samples(name, route, localizer, SETTINGS[material.preset])


def _samples(data_set: str, route: routes.Route, localizer: Localizer, settings: Settings) -> Samples:
    rows = []
    for query, fix in enumerate(route.fixes(localizer)):
        case, leader = localizer.case, localizer.case.leader
        if leader.sight == Sight.MATCHED:
            cues = cues_of(leader, case.recent_support, settings)
            rows.append((cues, case.share, route.is_right(query, fix), leader.checked_views > 1))
    mapped = sum(map(route.is_mapped, range(len(route.queries))))
    return Samples(data_set, route.name, mapped, *map(np.array, zip(*rows, strict=True)))


def fit(samples: Sequence[Samples]) -> np.ndarray:
    """By likelihood. Each data set's right frames weigh the same in all, and so do its wrong ones."""
    cues, labels, weights = [], [], []
    for data_set, is_right in (
        (name, label) for name in {s.data_set for s in samples} for label in (True, False)
    ):
        parts = [
            s.cues[(s.is_right == is_right) & (s.shares > 0.5)] for s in samples if s.data_set == data_set
        ]
        sizes = np.sqrt([max(len(part), SHORTEST_ROUTE) * (len(part) > 0) for part in parts])
        for part, size in zip(parts, sizes, strict=True):
            cues += list(part)
            labels += [is_right] * len(part)
            weights += [(1 if is_right else WRONG_WEIGHT) / (size * sizes.sum() or 1)] * len(part)
    means, deviations = np.mean(cues, axis=0), np.std(cues, axis=0) + 1e-9
    means[0], deviations[0] = 0, 1
    standard, signs = (np.array(cues) - means) / deviations, np.array(SIGNS, float)
    labels, weights = np.array(labels), np.array(weights)

    def loss(flat: np.ndarray) -> float:
        tried = flat.reshape(signs.shape)
        is_right = np.prod(answers(standard, tried), axis=0)
        surprises = -np.log(np.where(labels, is_right, 1 - is_right) + LABEL_NOISE)
        return np.average(surprises, weights=weights) + RIDGE * np.square(tried[:, 1:]).sum()

    bounds = {1: (0, None), 0: (0, 0), -1: (None, 0)}
    limits = [bounds[sign] if column else (None, None) for row in signs for column, sign in enumerate(row)]
    fitted = minimize(loss, signs.ravel(), bounds=limits).x.reshape(signs.shape) / deviations
    fitted[:, 0] -= fitted @ means
    return fitted.round(2)


def outcome(samples: Samples, weights: np.ndarray, settings: Settings) -> str:
    """The decision's confidence alone, replayed over the frames."""
    claims = []
    for cues, share, goes_on in zip(samples.cues, samples.shares, samples.goes_on, strict=True):
        bonus = settings.held_odds * (goes_on and any(claims[-1:]))
        claims.append(share * np.prod(answers(cues, weights, bonus)) >= settings.least_confidence)
    right, false = np.sum(claims & samples.is_right), np.sum(claims & ~samples.is_right)
    return (
        f"{100 * right / samples.mapped:.0f}%, {false} false"
        if samples.mapped
        else f"{false} of {len(claims)} false"
    )


def report(samples: Sequence[Samples], settings: Settings) -> None:
    weights = fit(samples)
    print("| Data set | Route | Fitted on all | Its data set left out |\n|---|---|---|---|")
    for name in dict.fromkeys(each.data_set for each in samples):
        without = fit([each for each in samples if each.data_set != name])
        for each in (each for each in samples if each.data_set == name):
            outcomes = (outcome(each, tried, settings) for tried in (weights, without))
            print(f"| {name} | {each.name} | {' | '.join(outcomes)} |")
    for question, row in zip(Weights._fields, weights, strict=True):
        used = (f"{cue}={weight:g}" for cue, weight in zip(Cues._fields, row, strict=True) if weight)
        print(f"{question}=Cues({', '.join(used)}),")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--preset", choices=SETTINGS, default="default")
    parser.add_argument(
        "--cache", type=Path, help="keep features and simulated drives here, for the next run"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        material = Material(options.data, options.cache or Path(scratch), options.preset)
        report(list(collect(material, list(routes.DATA_SETS))), SETTINGS[options.preset])


if __name__ == "__main__":
    main()
