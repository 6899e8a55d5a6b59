"""The demo's report: one HTML file with its pictures inside."""

import base64
import io
import math
from pathlib import Path

import cv2
import jinja2
import numpy as np
from matplotlib.figure import Figure

from placewise.demo.story import Stop, Story, describe
from placewise_core.images import encode_jpeg
from placewise_core.storage import replacing
from pole_nbv_planner.detection.detector import CONFIDENT_SCORE
from sbow_localizer.keyframe_map import KeyframeMap

POLE_COLOUR = (90, 255, 60)
ZOOM = 2


def write_report(path: Path, story: Story, keyframe_map: KeyframeMap) -> None:
    pictures = [
        {
            "frame": _data_url("jpeg", _with_poles(stop)),
            "keyframe": _data_url("jpeg", keyframe_map.picture(stop.status.keyframe_index)),
            "belief": _data_url("png", _belief_plot(stop, keyframe_map)),
            "poles": sum(pole.score >= CONFIDENT_SCORE for pole in stop.landmarks.poles),
        }
        for stop in story.stops
    ]
    templates = jinja2.Environment(loader=jinja2.PackageLoader("placewise"), autoescape=True)
    page = templates.get_template("report.html.jinja").render(
        story=story, pictures=pictures, keyframes=len(keyframe_map), describe=describe, degrees=math.degrees
    )
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8")


def _data_url(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _with_poles(stop: Stop) -> bytes:
    image = cv2.resize(stop.frame.image, None, fx=ZOOM, fy=ZOOM)
    for pole in stop.landmarks.poles:
        if pole.score >= CONFIDENT_SCORE:
            x, top, bottom = (round(ZOOM * value) for value in (pole.x, pole.y_top, pole.y_bottom))
            cv2.rectangle(image, (x - 8, top), (x + 8, bottom), POLE_COLOUR, 2)
    return encode_jpeg(image, 88)


def _belief_plot(stop: Stop, keyframe_map: KeyframeMap) -> bytes:
    figure = Figure(figsize=(4.8, 3.6), layout="constrained")
    axes = figure.add_subplot(aspect="equal", xlabel="x (m)", ylabel="y (m)")
    axes.plot(*keyframe_map.poses[:, :2].T, ".", color="#b8c0cc", markersize=3, label="keyframes")
    candidates = keyframe_map.poses[list(stop.status.candidate_keyframes)]
    areas = 900 * np.array(stop.status.candidate_probabilities)
    axes.scatter(candidates[:, 0], candidates[:, 1], s=areas, c="#e8590c", alpha=0.55, linewidths=0, zorder=2)
    axes.scatter([], [], s=90, c="#e8590c", alpha=0.55, linewidths=0, label="belief (area)")
    axes.plot(stop.truth.x, stop.truth.y, "k+", markersize=12, label="true position")
    axes.margins(0.1)
    axes.legend(loc="center", frameon=False)
    axes.spines[["top", "right"]].set_visible(False)
    content = io.BytesIO()
    figure.savefig(content, format="png", dpi=130)
    return content.getvalue()
