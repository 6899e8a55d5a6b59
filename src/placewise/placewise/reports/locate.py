"""The report of `placewise locate`."""

from pathlib import Path

import numpy as np

from placewise.reports.journal import Journal
from placewise.reports.pages import write_page
from placewise.reports.plots import GREEN, ORANGE, map_axes, new_axes, rendered


def write_report(path: Path, journal: Journal) -> None:
    confidence = new_axes((6, 4), "frame", "confidence")
    confidence.plot(journal.confidences, color=GREEN)
    confidence.set_ylim(-0.02, 1.02)
    write_page(
        path, "locate.html.jinja", journal=journal, track=_track(journal), confidence=rendered(confidence)
    )


def _track(journal: Journal) -> bytes:
    """On the floor that most frames were placed on."""
    floor = int(np.bincount(journal.floors, np.add(journal.localized, 1e-6)).argmax())
    points, localized = np.array(journal.poses)[:, :2], np.array(journal.localized)
    points[np.not_equal(journal.floors, floor)] = np.nan
    if journal.keyframes.floors[floor].is_metric:
        axes = map_axes(journal.keyframes, (6, 4), floor)
    else:
        axes = new_axes((6, 4), "frame", "x along the route")
        points = np.column_stack([np.arange(len(points)), points[:, 0]])
    if journal.truths:
        axes.plot(*np.array(journal.truths)[:, :2].T, "k", linewidth=0.7, label="truth")
    axes.plot(*points[localized].T, ".", color=GREEN, markersize=4, label="localized")
    axes.plot(*points[~localized].T, "x", color=ORANGE, markersize=4, label="best guess while searching")
    axes.set_title(journal.keyframes.floors[floor].name)
    axes.legend(frameon=False)
    return rendered(axes)
