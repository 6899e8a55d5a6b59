"""The DQN against the paper's baselines, trained in one light and place and tested in another.

./run python benchmarks/planner.py DATA --drives FOLDER --plot FILE
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

from placewise.commands.output import print_columns
from placewise.reports.planners import comparison_rows, save_cost_plot
from placewise.routes import tabulate
from placewise.sightings import Lookout
from placewise_core.recordings.folder import ImageFolder
from placewise_sim.isolation import isolate
from placewise_sim.recorder import drive, save_drive
from pole_nbv_planner.planning.baselines import Constants
from pole_nbv_planner.planning.comparison import IN_DOMAIN, LEARNED, compare, trained_policies
from pole_nbv_planner.planning.dqn import PlannerTraining
from pole_nbv_planner.planning.environment import all_starts
from pole_nbv_planner.planning.episodes import Route
from sbow_localizer.maps.building import build_map

TRAINING_WORLDS = (
    ("campus", 1, "dusk"),
    ("building", 1, "dusk"),
    ("campus", 2, "night"),
    ("building", 2, "night"),
)
TEST_WORLDS = (("campus", 5, "winter"), ("building", 5, "winter"), ("campus", 6, "winter"))
EPISODES, SEEDS = 1000, 5


def simulated(lookout: Lookout, drives: Path, world: str, seed: int, later: str) -> Route:
    folders = {condition: drives / f"{world}_{seed}" / condition for condition in ("day", later)}
    for condition, folder in folders.items():
        if not folder.exists():
            save_drive(folder, drive(world, seed, condition))
    day_map = build_map(world, lookout.keyframes(ImageFolder(folders["day"])), keep_pictures=False)
    return tabulate(day_map, lookout.watch(ImageFolder(folders[later])))


def gardens(lookout: Lookout, data: Path) -> tuple[list[Route], list[Route]]:
    """The first half by day on the night's map, and the second half by night on the day's."""
    day, night = (
        list(lookout.watch(ImageFolder(data / "gardens_point" / f"{n}_right"))) for n in ("day", "night")
    )
    half = len(day) // 2
    return [tabulate(build_map("night", night), day[:half])], [
        tabulate(build_map("day", day), night[half:], half)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--drives", type=Path, required=True, help="keeps the simulated drives")
    parser.add_argument("--plot", type=Path, required=True)
    options = parser.parse_args()
    isolate()
    lookout, settings, comparisons = Lookout(), PlannerTraining(), {}
    worlds = [
        [simulated(lookout, options.drives, *w) for w in part] for part in (TRAINING_WORLDS, TEST_WORLDS)
    ]
    for title, (training, test) in {
        "Simulation": worlds,
        "Gardens Point": gardens(lookout, options.data),
    }.items():
        start = time.perf_counter()
        learned = {LEARNED: trained_policies(training, settings, SEEDS)}
        seconds = (time.perf_counter() - start) / SEEDS
        extended = replace(settings, dueling=True, prioritized=True)
        learned[f"{LEARNED}, extended"] = trained_policies(training, extended, SEEDS)
        learned[IN_DOMAIN] = trained_policies(test, settings, SEEDS)
        comparisons[title] = compare(test, constants := Constants.learn(training), learned, EPISODES)
        print(f"{title}: {len(all_starts(test))} starts, {seconds:.0f} s to train, {constants}")
        print_columns(comparison_rows(comparisons[title]))
    save_cost_plot(comparisons, options.plot)


if __name__ == "__main__":
    main()
