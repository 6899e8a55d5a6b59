"""What all plots share, and plots of maps."""

import io
import math
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from placewise_core.drafts import replacing
from sbow_localizer.maps.keyframes import Keyframes

GREY, ORANGE, GREEN = "#b8c0cc", "#e8590c", "#1f7a35"


def new_axes(size: tuple[float, float], xlabel: str, ylabel: str) -> Axes:
    axes = Figure(figsize=size, layout="constrained").add_subplot(xlabel=xlabel, ylabel=ylabel)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def map_axes(keyframes: Keyframes, size: tuple[float, float] = (4.8, 3.6), floor: int = 0) -> Axes:
    axes = new_axes(size, "x (m)", "y (m)")
    axes.set_aspect("equal", "datalim")
    axes.plot(
        *keyframes.poses[keyframes.floor_ids == floor, :2].T, ".", color=GREY, markersize=3, label="keyframes"
    )
    axes.margins(0.1)
    return axes


def rendered(axes: Axes, kind: str = "png") -> bytes:
    content = io.BytesIO()
    for text in axes.figure.figure.findobj(Text):
        text.set_parse_math(False)  # names may hold dollar signs
    axes.figure.figure.savefig(content, format=kind, dpi=130)
    return content.getvalue()


def save_plot(axes: Axes, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_bytes(rendered(axes, path.suffix.lower()[1:]))


def save_map_plot(keyframes: Keyframes, path: Path) -> None:
    """A panel for each floor: from above, or for a route a line for each drive."""
    rows = math.ceil(math.sqrt(len(keyframes.floors)))
    columns = math.ceil(len(keyframes.floors) / rows)
    figure = Figure(figsize=(3 + 5 * columns, 2 + 4 * rows), layout="constrained")
    for number, floor in enumerate(keyframes.floors):
        xlabel, ylabel = ("x (m)", "y (m)") if floor.is_metric else ("x (frames)", "drive")
        axes = figure.add_subplot(rows, columns, number + 1, xlabel=xlabel, ylabel=ylabel, title=floor.name)
        if floor.is_metric:
            axes.set_aspect("equal", "datalim")
        else:
            axes.set_yticks([])
        lines, drives = [], np.unique(keyframes.drive_ids[keyframes.floor_ids == number])
        for drive in drives:
            x, y, _ = keyframes.poses[keyframes.drive_ids == drive].T
            lines += axes.plot(x, y if floor.is_metric else np.full_like(x, -drive), ".", markersize=4)
        axes.legend(lines, [keyframes.recordings[drive] for drive in drives], frameon=False)
    save_plot(axes, path)
