"""Pictures with labelled poles: a folder of `images/`, `poles.csv` and, optionally, `masks/`."""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from placewise_core.errors import FileError
from placewise_core.images import list_images
from placewise_core.tables import read_text

COLUMNS = ("frame", "x", "y_top", "y_bottom")


@dataclass(frozen=True)
class LabelledImage:
    image: Path
    mask: Path | None
    poles: np.ndarray  # rows of x, y_top, y_bottom in pixels


def read_labels(folder: Path) -> list[LabelledImage]:
    images = list_images(folder / "images")
    if not images:
        raise FileError(folder / "images", "holds no images")
    poles: dict[str, list[list[float]]] = {image.name: [] for image in images}
    table = folder / "poles.csv"
    text = read_text(table)
    reader = csv.reader(text.splitlines(), delimiter=max(",;\t", key=text.count), skipinitialspace=True)
    rows = (cells for row in reader if any(cells := [cell.strip() for cell in row]))
    header = [name.lower() for name in next(rows, [])]
    if not set(COLUMNS) <= set(header):
        raise FileError(table, f"the first line must name the columns {','.join(COLUMNS)}")
    for row in rows:
        try:
            name, *numbers = (row[header.index(column)] for column in COLUMNS)
            x, *ends = np.asarray_chkfinite(numbers, float).tolist()
        except (IndexError, ValueError) as error:
            raise FileError(table, f"line {reader.line_num} is not a file name and three numbers") from error
        if name not in poles:
            raise FileError(table, f"line {reader.line_num}: there is no image '{name}'")
        poles[name].append([x, *sorted(ends)])
    if not any(poles.values()):
        raise FileError(table, "lists no poles")
    masks = {mask.stem: mask for mask in list_images(folder / "masks")} if (folder / "masks").is_dir() else {}
    return [LabelledImage(i, masks.get(i.stem), np.reshape(poles[i.name], (-1, 3))) for i in images]
