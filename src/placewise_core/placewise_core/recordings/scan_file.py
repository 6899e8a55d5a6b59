"""A folder's `scans.txt`: a row for each sweep of the laser."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from placewise_core.errors import FileError
from placewise_core.scans import Scan, ScanTrack
from placewise_core.tables import read_numbers, read_text

COLUMNS = (
    "stamp",
    "laser_x",
    "laser_y",
    "angle_min",
    "angle_increment",
    "range_min",
    "range_max",
    "ranges...",
)


def read_scans(path: Path) -> ScanTrack:
    lines = read_text(path).splitlines()
    first = next((n for n, line in enumerate(lines) if line.lstrip(' \t"')[:1].isdigit()), len(lines))
    rows, track = read_numbers(path, "\n".join(lines[first:]), len(COLUMNS), may_have_more=True), ScanTrack()
    if not np.isfinite(rows[:, : len(COLUMNS) - 1]).all():
        raise FileError(path, f"expected rows of {' '.join(COLUMNS)}, where only a range may be inf or nan")
    for stamp, x, y, angle, increment, least, most, *listed in rows.tolist():
        ranges = np.array(listed)
        ranges[np.isfinite(ranges) & ((ranges < least) | (ranges > most))] = np.nan
        track.add(stamp, Scan(angle + increment * np.arange(len(ranges)), ranges, least, most, (x, y)))
    return track


def write_scans(path: Path, scans: Iterable[tuple[float, Scan]]) -> None:
    """Each has evenly spaced beams."""
    with path.open("w") as file:
        print("#", *COLUMNS, file=file)
        for stamp, scan in scans:
            first, second = scan.angles[:2]
            limits = f"{first:.6f} {second - first:.8f} {scan.range_min:g} {scan.range_max:g}"
            print(f"{stamp:.3f}", *scan.origin, limits, *(f"{each:.3f}" for each in scan.ranges), file=file)
