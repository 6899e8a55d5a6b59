"""Maps one world by day, and runs every planner in it from the same starts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from placewise.sightings import Lookout
from placewise.trials.episode import Outcome, run_episode
from placewise_sim.isolation import isolate
from placewise_sim.lockstep import simulation
from placewise_sim.recorder import drive
from placewise_sim.sdf import Rig
from pole_nbv_planner.planning.policy import Policy
from pole_nbv_planner.search.rivals import PLANNERS
from sbow_localizer.maps.keyframes import choose_keyframes
from sbow_localizer.presets import localizer_for, map_builder

SETTINGS = (("building", "night"), ("campus", "night"), ("building", "winter"), ("campus", "winter"))
FIRST_WORLD = 10_000  # the shipped models were trained on worlds below this
RIG = Rig(frame_rate=4.0, scan_rate=4.0, anti_aliasing=0)
PAPER, CARRIED = "paper", "carried"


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
    policy, random, outcomes = Policy.load(), np.random.default_rng(job.seed), {}
    with simulation(job.world, job.seed, job.condition, RIG) as world:
        starts = [
            world.scenery.free_pose(random, random.uniform(-math.pi, math.pi)) for _ in range(job.episodes)
        ]
        for entry, preset in presets.items():
            localizer = localizer_for(maps[preset])
            results: list[Outcome] = []
            make = PLANNERS[{PAPER: "dqn", CARRIED: "default"}.get(entry, entry)]
            for number, start in enumerate(
                tqdm(starts, f"{job.world} {job.condition} {entry}", disable=None, leave=False)
            ):
                random = np.random.default_rng([job.seed, number])
                if entry != CARRIED:
                    localizer.reset()
                # Before it can be carried away, the robot has to be localized somewhere.
                for _ in range(5) if entry == CARRIED and not (results and results[-1].has_fix) else ():
                    elsewhere = world.scenery.free_pose(random, 0)
                    if run_episode(
                        world, elsewhere, lookouts[preset], localizer, make(policy, random)
                    ).has_fix:
                        break
                results.append(run_episode(world, start, lookouts[preset], localizer, make(policy, random)))
            outcomes[entry] = results
    return outcomes
