"""Pictures with labelled poles: a folder of `images/`, with `poles.csv`, `masks/` or both."""

import csv
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from placewise_core.decoding import read_image
from placewise_core.errors import FileError
from placewise_core.images import list_images
from placewise_core.tables import read_text

COLUMNS = ("frame", "x", "y_top", "y_bottom")
SHORTEST_RUN = 7  # pixels


@dataclass(frozen=True)
class LabelledImage:
    image: Path
    mask: Path | None
    poles: np.ndarray  # rows of x, y_top, y_bottom in pixels


def read_labels(folder: Path) -> list[LabelledImage]:
    images = list_images(folder / "images")
    if not images:
        raise FileError(folder / "images", "holds no images")
    masks = {mask.stem: mask for mask in list_images(folder / "masks")} if (folder / "masks").is_dir() else {}
    if (folder / "poles.csv").exists() or not masks:
        poles = _read_table(folder / "poles.csv", images)
    elif bare := [image for image in images if image.stem not in masks]:
        raise FileError(bare[0], "has no mask of the same name, and there is no poles.csv")
    else:
        poles = {image.name: _poles_of(image, masks[image.stem]) for image in images}
    if not any(poles.values()):
        raise FileError(folder, "has no labelled poles")
    return [LabelledImage(i, masks.get(i.stem), np.reshape(poles[i.name], (-1, 3))) for i in images]


def read_mask(path: Path) -> np.ndarray:
    """1 on poles, whether they were saved as 1, as 255 or in a colour."""
    brightest = read_image(path).max(axis=2)
    return (brightest > brightest.max() / 3).astype(np.uint8)


def _poles_of(image: Path, mask_file: Path) -> list[list[float]]:
    """One for each connected vertical run, which bridges short gaps and leaves out arms and wires."""
    mask = read_mask(mask_file)
    if mask.shape != read_image(image).shape[:2]:
        raise FileError(mask_file, f"differs in size from {image.name}")
    run = np.ones((SHORTEST_RUN, 1), np.uint8)
    upright = cv2.morphologyEx(cv2.morphologyEx(mask, cv2.MORPH_CLOSE, run), cv2.MORPH_OPEN, run)
    _, _, boxes, centres = cv2.connectedComponentsWithStats(upright)
    return np.column_stack([centres[:, 0] + 0.5, boxes[:, 1], boxes[:, 1] + boxes[:, 3]])[1:].tolist()


def _read_table(table: Path, images: list[Path]) -> dict[str, list[list[float]]]:
    poles: dict[str, list[list[float]]] = {image.name: [] for image in images}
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
    return poles
