"""The room labels of a VPC home."""

import re
from pathlib import Path
from typing import NamedTuple

from placewise_core.errors import FileError
from placewise_core.images import list_images
from placewise_core.tables import read_text
from wbn_place_categorizer.data.pictures import Picture, class_name

LABELS = "label.txt"
TRANSITION = "transition"


class Stretch(NamedTuple):
    frames: range  # numbered from 1
    kind: str


def read_floors(path: Path) -> dict[str, list[Stretch]]:
    floors: dict[str, list[Stretch]] = {}
    floor = None
    for number, line in enumerate(map(str.strip, read_text(path).splitlines()), 1):
        if re.fullmatch(r"-1\s+-1\s+end", line):
            if floor is None:  # the second in a row; free text may follow
                break
            floor = None
        elif name := re.fullmatch(r"(\w+)/", line):
            floor = floors[name[1]] = []
        elif floor is not None and (row := re.fullmatch(r"(\d+)\s+(\d+)\s+(\S+)", line)):
            floor.append(Stretch(range(int(row[1]), int(row[2]) + 1), class_name(row[3])))
        elif line and not (line.isdigit() and floor == []):  # a floor's frame count
            raise FileError(path, f"line {number} is not a floor such as 1/, nor `first last category`")
    if floor is not None or not floors:
        raise FileError(path, "is cut short: each floor ends with `-1 -1 end`")
    return floors


def read_home(folder: Path, domain: str) -> list[Picture]:
    """The labelled frames that the folder has, without those between rooms."""
    pictures = []
    for floor, stretches in read_floors(folder / LABELS).items():
        kinds = {frame: s.kind for s in stretches for frame in s.frames if s.kind != TRANSITION}
        for path in list_images(folder / floor):
            if path.stem.isdigit() and int(path.stem) in kinds:
                pictures.append(Picture(path, kinds[int(path.stem)], domain))
    if not pictures:
        raise FileError(folder, f"holds none of the frames that {LABELS} lists")
    return pictures
