"""The demo's report."""

import math
from pathlib import Path

import numpy as np

from placewise.demo.story import Stop, Story, describe
from placewise.reports.pages import write_page
from placewise.reports.plots import ORANGE, map_axes, rendered
from placewise_core.drawing import with_poles
from placewise_core.values import confident
from sbow_localizer.maps.keyframes import Keyframes


def write_report(path: Path, story: Story, keyframes: Keyframes) -> None:
    pictures = [
        {
            "frame": with_poles(stop.frame, stop.landmarks.poles),
            "keyframe": keyframes.pictures[stop.status.keyframe_index],
            "belief": _belief_plot(stop, keyframes),
            "poles": len(confident(stop.landmarks.poles)),
        }
        for stop in story.stops
    ]
    helpers = {"describe": describe, "degrees": math.degrees}
    write_page(path, "demo.html.jinja", story=story, pictures=pictures, keyframes=len(keyframes), **helpers)


def _belief_plot(stop: Stop, keyframes: Keyframes) -> bytes:
    axes = map_axes(keyframes)
    x, y, _ = keyframes.poses[list(stop.status.candidate_keyframes)].T
    areas = 900 * np.array(stop.status.candidate_probabilities)
    axes.scatter(x, y, s=areas, c=ORANGE, alpha=0.55, linewidths=0, zorder=2)
    axes.scatter([], [], s=90, c=ORANGE, alpha=0.55, linewidths=0, label="belief (area)")
    axes.plot(stop.truth.x, stop.truth.y, "k+", markersize=12, label="true position")
    axes.legend(loc="center", frameon=False)
    return rendered(axes)
