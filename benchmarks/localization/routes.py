"""The maps and later drives that are judged, and where each frame of those truly is."""

import csv
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import permutations
from pathlib import Path

import numpy as np
import warps
from material import Material

from sbow_localizer.maps.building import Sighting
from sbow_localizer.maps.keyframes import choose_keyframes
from sbow_localizer.tracking.fix import AnyLocalizer, Fix

WRONG_BEYOND = 5  # keyframes
FALSE_METRES, FALSE_RADIANS = 0.5, math.radians(20)
WARPS = (warps.turned, warps.tilted, warps.stepped_aside, warps.narrowed, warps.narrowed_unannounced)
DEVELOPMENT_WORLD, TEST_WORLD = 1, 4
CARRIES, BEFORE_CARRY, AFTER_CARRY = 100, 8, 5

Drive = Sequence[Sighting]


@dataclass(frozen=True)
class Route:
    name: str
    floors: Sequence[Drive]  # of the map
    queries: Drive
    # For each query the keyframes that show its place, none if it is off the map. Without, poses decide.
    truths: Sequence[Sequence[int]] | None = None
    is_twin: bool = False  # its queries are of other places that look like the map's
    is_held_out: bool = False  # never fitted on
    floor: int = 0  # of the queries, where poses decide
    restarts: Sequence[int] = field(default=(0,))  # the queries at which the localizer starts afresh

    def fixes(self, localizer: AnyLocalizer) -> Iterator[Fix]:
        for query, sighting in enumerate(self.queries):
            if query in self.restarts:
                localizer.reset()
            yield localizer.update(*sighting)

    def is_mapped(self, query: int) -> bool:
        return not self.is_twin and (self.truths is None or len(self.truths[query]) > 0)

    def is_right(self, query: int, fix: Fix) -> bool:
        if not self.is_mapped(query):
            return False
        floors = np.repeat(np.arange(len(self.floors)), [len(floor) for floor in self.floors])
        if self.truths is not None:
            near = (k for k in self.truths[query] if abs(k - fix.keyframe) <= WRONG_BEYOND)
            return any(floors[keyframe] == floors[fix.keyframe] for keyframe in near)
        if floors[fix.keyframe] != self.floor:
            return False
        truth = self.queries[query][0].true_pose
        return truth.distance_to(fix.pose) <= FALSE_METRES and truth.angle_to(fix.pose) <= FALSE_RADIANS


def gardens(material: Material) -> Iterator[Route]:
    day = [(warps.calibrated(frame), *rest) for frame, *rest in material.drive("gardens_point/day_right")]
    floors, night = [day], material.drive("gardens_point/night_right")
    yield Route("by night", floors, night, _in_step(200, 0, 200))
    for half, first in (("first", 0), ("second", 100)):
        yield Route(f"{half} half mapped", [day[first : first + 100]], night, _in_step(200, first, 100))
    for warp in WARPS:
        warped = material.drive("gardens_point/night_right", warp)
        yield Route(warp.__name__.replace("_", " "), floors, warped, _in_step(200, 0, 200))


def nordland(material: Material) -> Iterator[Route]:
    summer, winter = (material.drive(f"nordland/{season}") for season in ("summer", "winter"))
    half = len(summer) // 2
    yield Route(
        "a quarter mapped, first half driven",
        [summer[: half // 2]],
        winter[:half],
        _in_step(half, 0, half // 2),
    )
    floors = [summer]
    yield Route("first half", floors, winter[:half], _in_step(half, 0, half))
    yield Route("second half", floors, winter[half:], _in_step(half, -half, 2 * half), is_held_out=True)


def corridors(material: Material) -> Iterator[Route]:
    floors = {n: material.drive(f"look_alikes/corridors/floor{n}") for n in (1, 2, 4)}
    for number, mapped, driven in ((4, (0, 199), (260, 419)), (1, (0, 125), (170, 229))):
        base, queries = (_numbered(floors[number], *span) for span in (mapped, driven))
        name = "floor {}, frames {}-{} on {}-{}".format(number, *driven, *mapped)
        yield Route(name, [base], queries, [()] * len(queries), is_twin=True)
    yield from _twin_floors(material, "corridors", floors, held_out=())


def tower(material: Material) -> Iterator[Route]:
    floors = {n: material.drive(f"look_alikes/tower/floor{n}") for n in range(3, 9)}
    yield from _twin_floors(material, "tower", floors, held_out=(3, 7, 8))


def revisits(material: Material) -> Iterator[Route]:
    first, second = (material.drive(f"revisits/corridors/lap{n}") for n in (1, 2))
    truths = _listed(material.data / "revisits/corridors/lap2_to_lap1.csv", first, second)
    yield Route("second lap", [first], second, truths)


def paris(material: Material) -> Iterator[Route]:
    floors = [first := material.drive("revisits/paris/lap1")]
    for lap, name in ((2, "second lap"), (3, "third lap, rolled")):
        queries = material.drive(f"revisits/paris/lap{lap}")
        truths = _listed(material.data / f"revisits/paris/lap{lap}_to_lap1.csv", first, queries)
        yield Route(name, floors, queries, truths, is_held_out=lap == 2)


def posed(material: Material) -> Iterator[Route]:
    for name, block in (("kitchen", 25), ("lounge", 10), ("desk_turns", 15)):
        drive = material.drive(f"posed/{name}")
        base, queries = ([s for n, s in enumerate(drive) if n // block % 2 == side] for side in (0, 1))
        yield Route(f"{name}, alternate blocks", [_keyframes(base)], queries)
        if name == "kitchen":
            half = len(drive) // 2
            yield Route("kitchen, first half mapped", [_keyframes(drive[:half])], drive[half:])


def gazebo(material: Material, seed: int = TEST_WORLD) -> Iterator[Route]:
    def lap(world: str, condition: str = "day", left: float = 0.0) -> list[Sighting]:
        return material.simulated(world, seed, condition, left)

    floors, night = [_keyframes(lap("building"))], lap("building", "night", 0.3)
    yield Route("a lap by night", floors, night)
    yield Route("a lap by night, camera alone", floors, _without(night, odometry=None, scan=None))
    beside = lap("building", "day", 0.4)
    yield Route("a lap by day, 0.4 m beside", floors, beside)
    yield _unposed("a lap by day, 0.4 m beside, no poses", floors[0], beside)
    yield _carried("carried", floors, night)
    street = [_keyframes(lap("street"))]
    yield Route("a street, 2 m beside the track", street, lap("street", "dusk", 2.0))
    yield _unposed("a street, 0.3 m beside, no poses", street[0], lap("street", "dusk", 0.3))
    day, night = lap("offices"), lap("offices", "night", 0.3)
    half = [_keyframes(day[: len(day) // 2])]
    yield Route("repeated stretches, half mapped", half, night)
    yield Route("repeated stretches, half mapped, no laser", half, _without(night, scan=None))
    floors = [_keyframes(day)]
    yield Route("repeated stretches, all mapped", floors, night)
    yield _carried("repeated stretches, carried", floors, night)
    upstairs = lap("offices_upstairs", "night", 0.3)
    yield Route("twin floor, unmapped", floors, upstairs, is_twin=True)
    yield Route("twin floor, both mapped", [*floors, _keyframes(lap("offices_upstairs"))], upstairs, floor=1)


DATA_SETS: dict[str, Callable[[Material], Iterator[Route]]] = {
    each.__name__: each for each in (corridors, tower, revisits, paris, posed, gardens, nordland, gazebo)
}


def _twin_floors(
    material: Material, name: str, floors: dict[int, Drive], held_out: Sequence[int]
) -> Iterator[Route]:
    maps = {
        number: [drive] for number, drive in floors.items()
    }  # one object for each, so that it is built once
    for mapped, driven in permutations(floors, 2):
        queries, is_held_out = floors[driven], mapped in held_out or driven in held_out
        yield Route(
            f"floor {driven} on floor {mapped}", maps[mapped], queries, [()] * len(queries), True, is_held_out
        )
    for is_held_out in (False, True) if held_out else (False,):
        numbers = [number for number in floors if is_held_out or number not in held_out]
        bases, queries, truths, restarts = [floors[number][::2] for number in numbers], [], [], []
        for index, number in enumerate(numbers):
            between = material.drive(f"look_alikes/{name}/floor{number}", warps.dulled)[1::2]
            first = sum(map(len, bases[:index]))
            restarts.append(len(queries))
            queries += between
            truths += [[first + n] for n in range(len(between))]
        label = f"floors {', '.join(map(str, numbers))} in one map"
        yield Route(label, bases, queries, truths, is_held_out=is_held_out, restarts=restarts)


def _carried(name: str, floors: Sequence[Drive], drive: Drive) -> Route:
    """The robot is lifted to another part of the lap again and again, and its odometry does not notice."""
    random, queries, start = np.random.default_rng(0), [], 0
    odometry = drive[0][0].odometry
    for length in [BEFORE_CARRY] + [BEFORE_CARRY + AFTER_CARRY] * CARRIES:
        origin = drive[start][0].odometry
        for frame, *rest in drive[start : start + length]:
            queries.append((replace(frame, odometry=odometry.after(origin.motion_to(frame.odometry))), *rest))
        odometry, end = queries[-1][0].odometry, start + length
        while abs((start := int(random.integers(len(drive) - BEFORE_CARRY - AFTER_CARRY))) - end) < 6:
            continue
    return Route(name, floors, queries)


def _unposed(name: str, base: Drive, queries: Drive) -> Route:
    poses = [frame.true_pose for frame, _, _ in base]
    nearest = [[int(np.argmin(list(map(frame.true_pose.distance_to, poses))))] for frame, _, _ in queries]
    return Route(name, [_without(base, true_pose=None)], _without(queries, true_pose=None), nearest)


def _in_step(count: int, first: int, mapped: int) -> list[list[int]]:
    """For drives whose equal numbers are the same place. The map holds `mapped` frames from `first` on."""
    return [[n - first] if 0 <= n - first < mapped else [] for n in range(count)]


def _number(sighting: Sighting) -> int:
    return int(Path(sighting[0].name).stem)


def _numbered(drive: Drive, first: int, last: int) -> list[Sighting]:
    return [each for each in drive if first <= _number(each) <= last]


def _listed(path: Path, base: Drive, queries: Drive) -> list[list[int]]:
    """A query that has no row lies somewhere between the rows before and after it."""
    with path.open() as file:
        rows = {int(query): listed.split() for query, listed in list(csv.reader(file))[1:]}
    numbers = np.array([_number(each) for each in base])
    known = {query: [int(np.abs(numbers - int(n)).argmin()) for n in row] for query, row in rows.items()}

    def between(query: int) -> list[int]:
        before, after = max(n for n in known if n < query), min(n for n in known if n > query)
        return list(range(min(known[before]), max(known[after]) + 1))

    return [known.get(number) or between(number) for number in map(_number, queries)]


def _keyframes(drive: Drive) -> list[Sighting]:
    chosen = {frame.name for frame in choose_keyframes(frame for frame, _, _ in drive)}
    return [each for each in drive if each[0].name in chosen]


def _without(drive: Drive, **sensors: None) -> list[Sighting]:
    return [(replace(frame, **sensors), *rest) for frame, *rest in drive]
