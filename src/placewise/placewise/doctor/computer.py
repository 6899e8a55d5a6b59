"""Checks the device, the models and the map."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes.util import find_library
from pathlib import Path

import numpy as np

from placewise.doctor.findings import Finding, Report
from placewise_core.errors import PlacewiseError
from placewise_core.inference.devices import resolve_device
from placewise_core.inference.perception import Perception
from pole_nbv_planner.detection.detector import PoleDetector
from pole_nbv_planner.planning.policy import Policy
from sbow_localizer.maps.keyframes import Keyframes
from sbow_localizer.maps.map_file import load_map
from wbn_place_categorizer.categorizer import Categorizer

PASSES = 5
SLOWEST_SECONDS = 0.2  # beyond this the planner's moves are halting


def check_computer(
    map_path: Path | None, device: str, preset: str | None, report: Report
) -> Keyframes | None:
    keyframes, resolved = None, "cpu"
    with _checking("device", report):
        resolved = resolve_device(device)
        if device == "auto" and resolved == "cpu" and find_library("cuda"):
            report(
                Finding(
                    "note", "device", "cpu, although there is an NVIDIA driver; install a CUDA build of torch"
                )
            )
        else:
            report(Finding("ok", "device", resolved))
    if not map_path:
        report(Finding("note", "map", "none given; make one with `placewise map build`, and pass --map"))
    with _checking("map", report):
        if map_path:
            any_map = load_map(map_path, preset)
            keyframes, preset = any_map.keyframes, any_map.preset
            report(_map_finding(keyframes, preset))
    with _checking("models", report):
        report(_time_models(resolved, preset))
    return keyframes


@contextmanager
def _checking(subject: str, report: Report) -> Iterator[None]:
    try:
        yield
    except PlacewiseError as error:
        report(Finding("problem", subject, str(error)))
    except ImportError as error:
        report(Finding("problem", subject, f"{error}; install it as docs/install.md describes"))


def _map_finding(keyframes: Keyframes, preset: str) -> Finding:
    faults = {
        "it has no poses, so it cannot seed AMCL: record TF or a pose topic": not keyframes.is_metric,
        "it follows odometry, so it will not seed AMCL: record with AMCL on": not all(
            f.is_anchored for f in keyframes.floors
        ),
        "it has no calibration, so poses are rough: record camera info": not all(
            c.view for c in keyframes.cameras
        ),
        "its preset claims wrong poses: rebuild it without --preset paper": preset == "paper",
    }
    found = [text for text, holds in faults.items() if holds]
    return Finding("note" if found else "ok", "map", "; ".join([f"{len(keyframes)} keyframes", *found]))


def _time_models(device: str, preset: str | None) -> Finding:
    Policy.load()
    perception = Perception([Categorizer().head, PoleDetector(preset=preset).head], device, preset=preset)
    start = time.perf_counter()
    for _ in range(PASSES):
        perception(np.zeros((480, 640, 3), np.uint8))
    seconds = (time.perf_counter() - start) / PASSES
    if seconds > SLOWEST_SECONDS:
        return Finding("note", "models", f"{1000 * seconds:.0f} ms a frame makes moves halting; use a GPU")
    return Finding("ok", "models", f"{1000 * seconds:.0f} ms a frame")
