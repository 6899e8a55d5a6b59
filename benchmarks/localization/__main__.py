"""Every localization figure, with one set of defaults.

./run python benchmarks/localization DATA [--only PART...] [--method NAME] [--drives FOLDER]
"""

import argparse
import csv
import tempfile
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

import cv2
import large_maps
import measures
import warps
from methods import METHODS
from threadpoolctl import threadpool_limits

from placewise.sightings import Lookout
from placewise_core.frames import Frame
from placewise_core.recordings.folder import ImageFolder
from placewise_sim import recorder
from placewise_sim.isolation import isolate
from sbow_localizer.maps.building import Sighting, build_map
from sbow_localizer.tracking.fix import AnyLocalizer

TEST_WORLD = 4  # worlds 1 to 3 were used in development, and 0 is the demo's
PARTS = ("gardens", "nordland", "nclt", "kitti", "street", "large")


def row(name: str, methods: dict[str, AnyLocalizer], measure: Callable[..., str], *arguments: object) -> None:
    print(
        f"| {name} | {' | '.join(measure(method, *arguments) for method in methods.values())} |", flush=True
    )


class Benchmark:
    def __init__(self, data: Path, drives: Path, names: list[str]) -> None:
        self._data, self._drives, self._names = data, drives, names
        self._lookout = Lookout(preset="fast" if names == ["fast"] else None)
        self._drive = cache(lambda name: self._see(ImageFolder(data / name)))

    def gardens(self) -> None:
        day, night = self._drive("gardens_point/day_right"), self._drive("gardens_point/night_right")
        methods = self._methods([(warps.calibrated(frame), *rest) for frame, *rest in day])
        row("Gardens Point, single frame, within 2", methods, measures.recall, night, 2)
        row("Gardens Point, in sequence", methods, measures.part_mapped, night, 0)
        row("Gardens Point, jumps: let go, found again", methods, measures.jumps, night)
        for half, first in (("first", 0), ("second", 100)):
            half_methods = self._methods(day[first : first + 100])
            row(f"Gardens Point, {half} half mapped", half_methods, measures.part_mapped, night, first)
            row(
                f"Gardens Point, {half} half mapped, calibration error",
                half_methods,
                measures.calibration_error,
                night,
                first,
            )
        for warp in (
            warps.turned,
            warps.tilted,
            warps.stepped_aside,
            warps.narrowed,
            warps.narrowed_unannounced,
        ):
            warped, name = self._see(warp(frame) for frame, _, _ in night), warp.__name__.replace("_", " ")
            row(f"Gardens Point, {name}, single frame", methods, measures.recall, warped, 2)
            row(f"Gardens Point, {name}, in sequence", methods, measures.part_mapped, warped, 0)

    def nordland(self) -> None:
        methods, winter = self._methods(self._drive("nordland/summer")), self._drive("nordland/winter")
        row("Nordland, single frame, within 1", methods, measures.recall, winter, 1)
        row("Nordland, after 10 frames, within 1", methods, measures.recall, winter, 1, 10)
        row("Nordland, in sequence", methods, measures.part_mapped, winter, 0)

    def nclt(self) -> None:
        with (self._data / "nclt_seasons" / "offsets.csv").open() as file:
            truths = {
                (line["visit"], line["frame"]): float(line["offset_px"]) for line in csv.DictReader(file)
            }
        first, *later = sorted({visit for visit, _ in truths})
        views = [(visit, view) for visit in later for view in self._drive(f"nclt_seasons/{visit}")]
        offsets = [truths[visit, view[0].name] for visit, view in views]
        methods = self._methods(self._drive(f"nclt_seasons/{first}"))
        row(
            "NCLT seasons: place and offset, median",
            methods,
            measures.offsets,
            [view for _, view in views],
            offsets,
        )

    def kitti(self) -> None:
        frames = self._drive("kitti")
        methods = self._methods(frames[::3])
        queries = [each for index, each in enumerate(frames) if index % 3]
        row("KITTI, pose error", methods, measures.pose_error, queries)
        row("KITTI, inside the covariance", methods, measures.coverage, queries)

    def street(self) -> None:
        day, beside, across = (self._record(*drive) for drive in (("day", 0.0), ("dusk", 0.5), ("dusk", 2.0)))
        methods = self._methods(day)
        row("Street, 0.5 m beside, pose error", methods, measures.pose_error, beside)
        row("Street, 0.5 m beside, in sequence", methods, measures.metric_claims, beside)
        row("Street, 0.5 m beside, inside the covariance", methods, measures.coverage, beside)
        row(
            "Street, half mapped, in sequence",
            self._methods(day[: len(day) // 2]),
            measures.metric_claims,
            beside,
        )
        changes = {
            w.__name__: self._see(w(frame) for frame, _, _ in beside) for w in (warps.turned, warps.narrowed)
        }
        for name, drive in {"2 m beside": across, **changes}.items():
            row(f"Street, {name}, pose error", methods, measures.pose_error, drive)
            row(f"Street, {name}, in sequence", methods, measures.metric_claims, drive)
        row("Street, 2 m beside, inside the covariance", methods, measures.coverage, across)

    def large(self) -> None:
        day, summer = self._drive("gardens_point/day_right"), self._drive("nordland/summer")
        streets = [
            view for name in ("0001TP", "0006R0", "0016E5") for view in self._drive(f"camvid/{name}/images")
        ]
        real = build_map(
            "real", day + summer + streets, preset="fast" if self._names == ["fast"] else "default"
        )
        winter = list(enumerate(self._drive("nordland/winter"), len(day)))[len(summer) // 2 :: 4]
        queries = {
            "Gardens Point": [
                (view, truth, 2) for truth, view in enumerate(self._drive("gardens_point/night_right"))
            ],
            "Nordland": [(view, truth, 1) for truth, view in winter],
        }
        cv2.setNumThreads(1)
        with threadpool_limits(1):
            smaller, larger = (
                large_maps.measure(real, size, queries, size < 100_000) for size in (26_000, 260_000)
            )
        print("\n| Keyframes | 26,000 | 260,000 |\n|---|---|---|")
        for name in smaller:
            print(f"| {name} | {smaller[name]} | {larger[name]} |")

    def _methods(self, sightings: list[Sighting]) -> dict[str, AnyLocalizer]:
        return {name: METHODS[name](sightings) for name in self._names}

    def _see(self, frames: Iterable[Frame]) -> list[Sighting]:
        return list(self._lookout.watch(frames))

    def _record(self, light: str, left: float) -> list[Sighting]:
        folder = self._drives / f"world{TEST_WORLD}_{light}_{left}"
        if not folder.exists():
            isolate()
            recorder.save_drive(folder, recorder.drive("street", TEST_WORLD, light, left=left))
        return self._see(ImageFolder(folder))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--drives", type=Path, help="keep the simulated drives here, for the next run")
    parser.add_argument(
        "--method", choices=METHODS, help="only this; fast has its own trunk, and runs only so"
    )
    options = parser.parse_args()
    names = [options.method] if options.method else [name for name in METHODS if name != "fast"]
    print(f"| Measure | {' | '.join(names)} |\n{'|---' * (len(names) + 1)}|")
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(options.data, options.drives or Path(scratch), names)
        for part in options.only:
            getattr(benchmark, part)()


main()
