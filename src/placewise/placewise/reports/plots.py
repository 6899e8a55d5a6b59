"""What all plots share, and plots of maps."""

import io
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


def map_axes(keyframes: Keyframes, size: tuple[float, float] = (4.8, 3.6)) -> Axes:
    axes = new_axes(size, "x (m)", "y (m)")
    axes.set_aspect("equal", "datalim")
    axes.plot(*keyframes.poses[:, :2].T, ".", color=GREY, markersize=3, label="keyframes")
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
    """From above, or for a route map a line for each drive."""
    axes = new_axes((8, 6), *(("x (m)", "y (m)") if keyframes.is_metric else ("x (frames)", "drive")))
    if keyframes.is_metric:
        axes.set_aspect("equal", "datalim")
    else:
        axes.set_yticks([])
    lines = []
    for source in range(len(keyframes.recordings)):
        x, y, _ = keyframes.poses[keyframes.sources == source].T
        lines += axes.plot(x, y if keyframes.is_metric else np.full_like(x, -source), ".", markersize=4)
    axes.legend(lines, keyframes.recordings, frameon=False)
    save_plot(axes, path)
