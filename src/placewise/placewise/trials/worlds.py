"""Maps one world by day, and runs every planner in it from the same starts."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from placewise.sightings import Lookout
from placewise.trials.episode import Outcome, run_episode
from placewise_core.geometry import Pose
from placewise_sim.isolation import isolate
from placewise_sim.lockstep import Simulation, simulation
from placewise_sim.recorder import drive
from placewise_sim.sdf import Rig
from pole_nbv_planner.planning.policy import Policy
from pole_nbv_planner.search.rivals import PLANNERS
from sbow_localizer.maps.keyframes import choose_keyframes
from sbow_localizer.presets import localizer_for, map_builder
from sbow_localizer.tracking.fix import AnyLocalizer

SETTINGS = (("building", "night"), ("campus", "night"), ("building", "winter"), ("campus", "winter"))
FIRST_WORLD = 10_000  # the shipped models were trained on worlds below this
RIG = Rig(frame_rate=4.0, scan_rate=4.0, anti_aliasing=0)
PAPER, CARRIED = "paper", "carried"
TRIES_BEFORE_CARRYING = 5  # to get the robot localized somewhere


@dataclass(frozen=True)
class Job:
    world: str
    condition: str
    seed: int
    episodes: int


def plan_jobs(episodes: int, seed: int) -> list[Job]:
    shares = map(len, np.array_split(range(episodes), len(SETTINGS)))
    seeds = range(FIRST_WORLD + len(SETTINGS) * seed, FIRST_WORLD + len(SETTINGS) * (seed + 1))
    return [Job(*s, number, share) for s, number, share in zip(SETTINGS, seeds, shares, strict=True) if share]


def run_job(job: Job, entries: Sequence[str], device: str, threads: int) -> dict[str, list[Outcome]]:
    """An entry is a planner on the default localizer, PAPER, or CARRIED."""
    isolate()
    presets = {entry: PAPER if entry == PAPER else "default" for entry in entries}
    lookouts = {preset: Lookout(device, preset, threads) for preset in set(presets.values())}
    by_day = list(choose_keyframes(drive(job.world, job.seed, "day")))
    maps = {
        name: map_builder(name)("day", lookout.watch(by_day), False) for name, lookout in lookouts.items()
    }
    random = np.random.default_rng(job.seed)
    with simulation(job.world, job.seed, job.condition, RIG) as world:
        starts = [
            world.scenery.free_pose(random, random.uniform(-math.pi, math.pi)) for _ in range(job.episodes)
        ]
        return {
            entry: list(_episodes(job, entry, world, starts, lookouts[preset], localizer_for(maps[preset])))
            for entry, preset in presets.items()
        }


def _episodes(
    job: Job, entry: str, world: Simulation, starts: Sequence[Pose], lookout: Lookout, localizer: AnyLocalizer
) -> Iterator[Outcome]:
    make, policy, has_fix = (
        PLANNERS[{PAPER: "dqn", CARRIED: "default"}.get(entry, entry)],
        Policy.load(),
        False,
    )
    for number, start in enumerate(
        tqdm(starts, f"{job.world} {job.condition} {entry}", disable=None, leave=False)
    ):
        random = np.random.default_rng([job.seed, number])
        if entry != CARRIED:
            localizer.reset()
        for _ in range(TRIES_BEFORE_CARRYING):
            if entry == CARRIED and not has_fix:
                elsewhere = world.scenery.free_pose(random, 0)
                has_fix = run_episode(world, elsewhere, lookout, localizer, make(policy, random)).has_fix
        outcome = run_episode(world, start, lookout, localizer, make(policy, random))
        has_fix = outcome.has_fix
        yield outcome
