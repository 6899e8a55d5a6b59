"""Every localization figure, with one set of defaults.

./run python benchmarks/localization DATA [--only PART...] [--methods NAME...] [--cache FOLDER]
"""

import argparse
import csv
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import large_maps
import measures
import numpy as np
import routes
from material import Material
from methods import METHODS, Floors, Retrieval, map_of
from threadpoolctl import threadpool_limits

from placewise.sightings import Lookout
from placewise_core.images import network_input
from placewise_core.inference.heads import PICTURE
from sbow_localizer.tracking.fix import AnyLocalizer
from sbow_localizer.tracking.localizer import Localizer

PARTS = (*routes.DATA_SETS, "recall", "nclt", "kitti", "time", "large")


class Benchmark:
    def __init__(self, material: Material, names: list[str]) -> None:
        self._material, self._names = material, names
        self._floors: Floors = ()
        self._methods: list[AnyLocalizer] = []

    def claims(self, data_set: str) -> None:
        for route in routes.DATA_SETS[data_set](self._material):
            name = f"{data_set}: {route.name}" + " (held out)" * route.is_held_out
            self._row(name, route.floors, measures.claims, route)

    def recall(self) -> None:
        for route in routes.gardens(self._material):
            if "half" in route.name:
                self._row(
                    f"gardens: {route.name}, calibration error",
                    route.floors,
                    measures.calibration_error,
                    route,
                )
            else:
                self._row(f"gardens: {route.name}, recall", route.floors, measures.recall, route, 2)
            if route.name == "by night":
                self._row("gardens: jumps let go, found again", route.floors, measures.jumps, route.queries)
        for route in routes.nordland(self._material):
            if route.is_held_out:
                self._row(
                    f"nordland: {route.name}, recall (held out)", route.floors, measures.recall, route, 1
                )

    def nclt(self) -> None:
        with (self._material.data / "nclt_seasons" / "offsets.csv").open() as file:
            truths = {(row["visit"], row["frame"]): float(row["offset_px"]) for row in csv.DictReader(file)}
        drives = {
            visit: self._material.drive(f"nclt_seasons/{visit}") for visit in sorted({v for v, _ in truths})
        }
        first, *later = drives
        views = [view for visit in later for view in drives[visit]]
        offsets = [truths[visit, frame.name] for visit in later for frame, _, _ in drives[visit]]
        self._row("nclt: place and offset (held out)", [drives[first]], measures.offsets, views, offsets)

    def kitti(self) -> None:
        frames = self._material.drive("kitti")
        queries = [each for index, each in enumerate(frames) if index % 3]
        self._row("kitti: pose error (held out)", [frames[::3]], measures.pose_error, queries)

    def time(self) -> None:
        """From a decoded picture to the fix, on one thread."""
        route, lookout = next(routes.posed(self._material)), Lookout(preset=self._material.preset, threads=1)

        def milliseconds(localizer: AnyLocalizer) -> str:
            needs_trunk, seconds = isinstance(localizer, Localizer | Retrieval), []
            for frame, features, _ in route.queries:
                start, size = time.perf_counter(), features[PICTURE].shape[1::-1]
                if needs_trunk:
                    localizer.update(*lookout.see(frame))
                else:
                    localizer.update(frame, {PICTURE: network_input(frame.image, frame.rectifier, size)}, ())
                seconds.append(time.perf_counter() - start)
            return f"{1000 * np.median(seconds):.0f} ms"

        self._row("posed: kitchen, a frame", route.floors, milliseconds)

    def large(self) -> None:
        drive = self._material.drive
        day, summer = drive("gardens_point/day_right"), drive("nordland/summer")
        streets = [view for name in ("0001TP", "0006R0", "0016E5") for view in drive(f"camvid/{name}/images")]
        real = map_of([day + summer + streets], self._material.preset)
        winter = list(enumerate(drive("nordland/winter"), len(day)))[len(summer) // 2 :: 8]
        queries = [(view, truth, 1) for truth, view in winter]
        for size in (26_000, 260_000):
            for name, figure in large_maps.measure(real, size, queries, size < 100_000).items():
                print(f"| {size:,} keyframes: {name} | {figure} |", flush=True)

    def _row(self, name: str, floors: Floors, measure: Callable[..., str], *arguments: object) -> None:
        if floors is not self._floors:
            self._floors, self._methods = floors, [METHODS[method](floors) for method in self._names]
        print(
            f"| {name} | {' | '.join(measure(method, *arguments) for method in self._methods)} |", flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=["default", "sift"])
    parser.add_argument(
        "--cache", type=Path, help="keep features and simulated drives here, for the next run"
    )
    options = parser.parse_args()
    if "fast" in options.methods and len(options.methods) > 1:
        parser.error("fast has its own trunk, so it runs alone")
    print(f"| Measure | {' | '.join(options.methods)} |\n{'|---' * (len(options.methods) + 1)}|")
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        preset = "fast" if "fast" in options.methods else "default"
        benchmark = Benchmark(Material(options.data, options.cache or Path(scratch), preset), options.methods)
        for part in options.only:
            benchmark.claims(part) if part in routes.DATA_SETS else getattr(benchmark, part)()


if __name__ == "__main__":
    main()
