"""`placewise planner train` and `placewise planner evaluate`."""

from argparse import Namespace
from collections.abc import Callable

import numpy as np

from placewise.episodes import route_environment
from placewise_core.recordings import open_recording
from placewise_core.storage import check_writable
from pole_nbv_planner.planning.dqn import PlannerTraining, save_planner, train_dqn
from pole_nbv_planner.planning.environment import RouteEnvironment
from pole_nbv_planner.planning.policy import STEPS, Policy
from sbow_localizer.maps.map_file import load_map
from sbow_localizer.presets import localizer_for


def train(options: Namespace) -> None:
    check_writable(options.output)
    environment, settings = _environment(options), PlannerTraining(steps=options.steps, seed=options.seed)
    save_planner(options.output, train_dqn(environment, settings), settings)
    print(f"{options.output}: trained from {len(environment.starts)} starts")


def evaluate(options: Namespace) -> None:
    planners = {f"always {step:g} m": _constant(step) for step in STEPS}
    planners["dqn"] = Policy(options.model)
    environment = _environment(options)
    print(f"Means over the {len(environment.starts)} starts where one view does not decide")
    print(f"{'planner':14}{'cost':>8}{'moves':>8}{'metres':>8}{'right %':>9}{'wrong %':>9}")
    for name, planner in planners.items():
        episodes = [environment.play(start, planner) for start in environment.starts]
        table = [
            (e.cost, e.moves, e.distance, e.is_localized and e.is_right, e.is_localized and not e.is_right)
            for e in episodes
        ]
        cost, moves, metres, right, wrong = np.mean(table, axis=0)
        print(f"{name:14}{cost:8.3f}{moves:8.2f}{metres:8.2f}{100 * right:9.1f}{100 * wrong:9.1f}")


def _constant(step: float) -> Callable[[np.ndarray], float]:
    return lambda _: step


def _environment(options: Namespace) -> RouteEnvironment:
    localizer = localizer_for(load_map(options.map, options.preset))
    return route_environment(
        localizer, open_recording(options.recording, options.image_topic), options.device
    )
