"""`placewise planner train`, `evaluate` and `nclt`."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from placewise.commands.inputs import opened
from placewise.commands.output import given, print_columns
from placewise.reports.planners import comparison_rows, save_cost_plot
from placewise.routes import tabulate
from placewise.sightings import Lookout
from placewise_core.errors import FileError, PlacewiseError
from placewise_core.inference.network import to_arrays
from placewise_core.recordings import Recording, open_recording
from pole_nbv_planner.planning.baselines import Constants
from pole_nbv_planner.planning.comparison import IN_DOMAIN, LEARNED, Comparison, compare, trained_policies
from pole_nbv_planner.planning.dqn import PlannerTraining, train_dqn
from pole_nbv_planner.planning.environment import RouteEnvironment
from pole_nbv_planner.planning.episodes import STEPS, Route
from pole_nbv_planner.planning.policy import PLANNER_MODEL, SHIPPED_PLANNER, Policy
from sbow_localizer.maps.map_file import AnyMap, load_map
from sbow_localizer.presets import map_builder

SEASONS = ("2012-01-22", "2012-03-31", "2012-08-04", "2012-11-17")


def train(options: Namespace) -> None:
    routes = _routes(options, options.map, options.recordings)
    settings = replace(_settings(options), seed=options.seed)
    network = train_dqn(RouteEnvironment(routes), settings)
    details = {"steps": STEPS, "constants": asdict(Constants.learn(routes)), "training": asdict(settings)}
    PLANNER_MODEL.save(options.output, to_arrays(network) | {"values": network.table()}, details)
    print(f"{options.output}: trained from {sum(len(route.starts) for route in routes)} starts")


def evaluate(options: Namespace) -> None:
    if options.train:
        if options.model:
            raise PlacewiseError("give either --model or --train")
        training = _routes(options, options.train_map or options.map, options.train)
        comparison = _across_domains(options, training, _routes(options, options.map, options.recordings))
    else:
        constants = Constants(**PLANNER_MODEL.details(options.model or SHIPPED_PLANNER)["constants"])
        learned = {LEARNED: [Policy.load(options.model)] * options.seeds}
        comparison = compare(
            _routes(options, options.map, options.recordings), constants, learned, options.episodes
        )
    print_columns(comparison_rows(comparison))
    if options.plot:
        save_cost_plot({", ".join(path.name for path in options.recordings): comparison}, options.plot)


def nclt(options: Namespace) -> None:
    """Each season trains for the next. Both are looked up on a map of the season before."""
    seasons = [open_recording(options.root / name) for name in SEASONS]
    if bare := [season for season in seasons if not season.has_poses]:
        raise FileError(bare[0].path, f"has no groundtruth_{bare[0].name}.csv in or beside it")
    lookout, comparisons = Lookout(options.device, options.preset, needs_poles=True), {}
    for index, training in enumerate(seasons):
        mapped, test = seasons[index - 1], seasons[(index + 1) % len(seasons)]
        any_map = map_builder(options.preset)(mapped.name, lookout.keyframes(mapped), False, None)
        title = f"{training.name} to {test.name}"
        comparisons[title] = _across_domains(
            options, *([_route(lookout, any_map, r)] for r in (training, test))
        )
        print(f"{title}, on the map of {mapped.name}")
        print_columns(comparison_rows(comparisons[title]))
        save_cost_plot(comparisons, options.plot)


def _across_domains(options: Namespace, training: list[Route], test: list[Route]) -> Comparison:
    domains = {LEARNED: training, IN_DOMAIN: test}
    learned = {
        name: trained_policies(routes, _settings(options), options.seeds) for name, routes in domains.items()
    }
    return compare(test, Constants.learn(training), learned, options.episodes)


def _settings(options: Namespace) -> PlannerTraining:
    return PlannerTraining(**given(options, "steps", "dueling", "prioritized"))


def _routes(options: Namespace, map_path: Path, paths: Sequence[Path]) -> list[Route]:
    any_map = load_map(map_path, options.preset)
    recordings = [opened(options, path, any_map.keyframes.optics) for path in paths]
    for recording in recordings:
        if any_map.keyframes.is_metric and not recording.has_poses:
            raise FileError(recording.path, "has no poses, which planning on a metric map needs")
    lookout = Lookout(options.device, any_map.preset, needs_poles=True)
    return [_route(lookout, any_map, recording) for recording in recordings]


def _route(lookout: Lookout, any_map: AnyMap, recording: Recording) -> Route:
    names = any_map.keyframes.names
    first = next(iter(recording)).name
    first_frame = int(any_map.keyframes.poses[names.index(first), 0]) if first in names else 0
    return tabulate(any_map, lookout.watch(recording.with_progress()), first_frame)
