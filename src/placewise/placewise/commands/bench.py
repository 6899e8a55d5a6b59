"""`placewise bench`."""

import importlib.util
import json
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import cv2
from threadpoolctl import threadpool_limits

from placewise.bench import python
from placewise.bench.commands import commands
from placewise.bench.material import Material
from placewise.bench.timing import Figure
from placewise_core.drafts import replacing
from placewise_core.errors import PlacewiseError
from placewise_core.recordings import open_recording
from placewise_sim import SAMPLE
from sbow_localizer.maps.keyframes import check_size

LIVE_KEYFRAMES = 26_000


def run(options: Namespace) -> None:
    if len(paths := options.recordings or [SAMPLE / "day", SAMPLE / "dusk"]) != 2:
        raise PlacewiseError("give two recordings of one route: one to map and a later one")
    check_size("--keyframes", max(options.keyframes))
    cv2.setNumThreads(options.threads)
    figures = []
    with tempfile.TemporaryDirectory(prefix="placewise-bench-") as folder, threadpool_limits(1, "blas"):
        material = Material(
            open_recording(paths[0]), open_recording(paths[1]), Path(folder), options.device, options.threads
        )
        for part in options.only:
            print(f"{part}:", flush=True)
            for figure in _figures(part, material, options):
                figures.append({"part": part} | figure._asdict())
                print(
                    f"  {figure.name:52}{figure.value:8.2f} {figure.unit:16}{figure.remark}".rstrip(),
                    flush=True,
                )
    if options.json:
        with replacing(options.json) as draft:
            draft.write_text(json.dumps(figures, indent=1) + "\n")


def _figures(part: str, material: Material, options: Namespace) -> Iterator[Figure]:
    if part == "maps":
        return python.maps(material, options.keyframes)
    if part == "commands":
        return commands(material, options.frames)
    if part != "topics":
        return python.frames(material) if part == "frames" else python.fast(material)
    if not importlib.util.find_spec("rclpy"):
        print("  not timed, since ROS is not installed or sourced")
        return iter(())
    from placewise.bench.topics import live

    return live(material, min(max(options.keyframes), LIVE_KEYFRAMES), max(options.seconds, 2))
