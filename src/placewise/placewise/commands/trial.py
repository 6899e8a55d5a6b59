"""`placewise sim trial`."""

import json
import multiprocessing
import os
from argparse import Namespace
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from placewise.commands.output import print_columns
from placewise.trials.summary import summarize
from placewise.trials.worlds import CARRIED, PAPER, plan_jobs, run_job
from placewise_core.drafts import replacing
from placewise_core.errors import PlacewiseError
from pole_nbv_planner.search.rivals import PLANNERS

ENTRIES = (*PLANNERS, PAPER, CARRIED)
SHOWN = (
    "success_rate",
    "wrong",
    "collisions",
    "median_travel_m",
    "median_time_s",
    "median_error_m",
    "median_error_deg",
)


def run(options: Namespace) -> None:
    entries = (
        list(dict.fromkeys(map(str.strip, options.planners.split(",")))) if options.planners else ENTRIES
    )
    if unknown := set(entries) - set(ENTRIES):
        raise PlacewiseError(f"--planners: no '{min(unknown)}'; choose among {', '.join(ENTRIES)}")
    jobs, cores = plan_jobs(options.episodes, options.seed), len(os.sched_getaffinity(0))
    workers = min(len(jobs), cores)
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        parts = list(
            pool.map(partial(run_job, entries=entries, device=options.device, threads=cores // workers), jobs)
        )
    summary = summarize({entry: [outcome for part in parts for outcome in part[entry]] for entry in entries})
    print_columns(
        [
            ["planner", *SHOWN],
            *(
                [name, *("-" if own[key] is None else f"{own[key]:.3g}" for key in SHOWN)]
                for name, own in summary.items()
            ),
        ]
    )
    if options.json:
        with replacing(options.json) as draft:
            draft.write_text(json.dumps(summary, indent=1) + "\n")
