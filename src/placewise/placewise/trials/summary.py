"""The figures of a trial."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from placewise.trials.episode import Outcome
from placewise.trials.worlds import CARRIED, PAPER


def summarize(outcomes: Mapping[str, Sequence[Outcome]]) -> dict[str, dict[str, Any]]:
    """Every entry has the same starts in the same order. A median over nothing is None."""
    subsets = {}
    if PAPER in outcomes:
        subsets["where_paper_succeeds"] = [outcome.is_success for outcome in outcomes[PAPER]]
    if "spin" in outcomes:
        subsets["where_spin_fails"] = [not outcome.is_success for outcome in outcomes["spin"]]
    return {name: _entry(name, own, subsets) for name, own in outcomes.items()}


def _entry(name: str, outcomes: Sequence[Outcome], subsets: Mapping[str, list[bool]]) -> dict[str, Any]:
    fixes = [outcome for outcome in outcomes if outcome.has_fix]
    entry: dict[str, Any] = {
        "episodes": len(outcomes),
        "success_rate": float(np.mean([o.is_success and (o.noticed or name != CARRIED) for o in outcomes])),
        "wrong": sum(outcome.is_wrong for outcome in outcomes),
        "false_poses": sum(outcome.false_poses for outcome in outcomes),
        "false_frames": sum(outcome.false_frames for outcome in outcomes),
        "collisions": sum(outcome.collided for outcome in outcomes),
        "median_travel_m": _median(outcome.metres for outcome in outcomes),
        "median_time_s": _median(outcome.charged_seconds for outcome in outcomes),
        "mean_time_s": round(float(np.mean([outcome.charged_seconds for outcome in outcomes])), 3),
        "median_error_m": _median(outcome.error for outcome in fixes),
        "median_error_deg": _median(math.degrees(outcome.yaw_error) for outcome in fixes),
    }
    for subset, members in subsets.items():
        times = [outcome.charged_seconds for outcome, member in zip(outcomes, members, strict=True) if member]
        entry[subset] = {"episodes": len(times), "median_time_s": _median(times)}
    return entry | {"runs": [vars(outcome) for outcome in outcomes]}


def _median(values: Iterable[float]) -> float | None:
    listed = list(values)
    return round(float(np.median(listed)), 3) if listed else None
