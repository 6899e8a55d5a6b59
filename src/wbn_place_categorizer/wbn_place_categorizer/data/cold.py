"""The room labels of a COLD sequence."""

import re
from pathlib import Path

from placewise_core.errors import FileError
from placewise_core.tables import read_text
from wbn_place_categorizer.data.pictures import Picture

LABELS, IMAGES = Path("localization", "places.lst"), "std_cam"
ROOMS = {
    "CR": "corridor",
    "PA": "printer_area",
    "1PO": "office",
    "2PO": "office",
    "TL": "bathroom",
    "ST": "staircase",
    "KT": "kitchen",
    "LO": "large_office",
    "LAB": "laboratory",
    "TR": "terminal_room",
    "RL": "robotics_lab",
    "CNR": "conference_room",
}
ROW = re.compile(rf"(\S+)[\s,]+({'|'.join(ROOMS)})\d?(-[AB])?")


def read_sequence(folder: Path, domain: str) -> list[Picture]:
    """The labelled frames that the folder has."""
    present = {path.name for path in (folder / IMAGES).iterdir()}
    pictures = []
    for number, line in enumerate(map(str.strip, read_text(folder / LABELS).splitlines()), 1):
        if line and not (row := ROW.fullmatch(line)):
            raise FileError(folder / LABELS, f"line {number} is not a file name and a room such as CR-A")
        if line and row and row[1] in present:
            pictures.append(Picture(folder / IMAGES / row[1], ROOMS[row[2]], domain))
    if not pictures:
        raise FileError(folder / LABELS, f"names none of the files in {IMAGES}")
    return pictures
