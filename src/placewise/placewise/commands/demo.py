"""`placewise demo`."""

import math
from argparse import Namespace

import numpy as np

from placewise.demo.drive import drive
from placewise.demo.report import write_report
from placewise.demo.story import describe
from placewise.sightings import Lookout
from placewise_core.errors import PlacewiseError
from placewise_core.recordings.folder import ImageFolder
from placewise_sim import SAMPLE
from placewise_sim.isolation import isolate
from sbow_localizer.maps.building import build_map
from sbow_localizer.maps.map_file import save_map
from sbow_localizer.tracking.localizer import Localizer

FRAMES_OF_ROAD = 40  # a start leaves at least this much of the recording to drive along


def run(options: Namespace) -> None:
    day, dusk = ImageFolder(SAMPLE / "day"), ImageFolder(SAMPLE / "dusk")
    if (options.start or 0) >= len(dusk):
        raise PlacewiseError(f"--start: the dusk drive has frames 0 to {len(dusk) - 1}")
    map_path, report = options.output / "day.map", options.output / "report.html"

    print(f"Mapping the day drive ({len(day)} frames)", flush=True)
    lookout = Lookout(options.device)
    keyframe_map = build_map(day.name, lookout.keyframes(day))
    save_map(keyframe_map, map_path)

    start = options.start
    if start is None:
        start = _puzzling_start(Localizer(keyframe_map), lookout, dusk, options.seed)
    print(
        f"Starting the three nodes, with the robot at dusk frame {start}, which they are not told", flush=True
    )
    isolate()
    story = drive(map_path, dusk, start, options.device)

    write_report(report, story, keyframe_map.keyframes)
    print(f"True pose:      {describe(story.stops[-1].truth)}")
    if story.pose:
        print(f"Estimated pose: {describe(story.pose)}")
        print(f"Error:          {story.errors[0]:.2f} m, {math.degrees(story.errors[1]):.1f}°")
    print(f"Report:         {report}")
    if not story.is_right:
        raise PlacewiseError("the fix is wrong" if story.pose else f"no fix: {story.message}")


def _puzzling_start(localizer: Localizer, lookout: Lookout, drive: ImageFolder, seed: int | None) -> int:
    """A random frame at which one view gives no fix, so that the robot has to move."""
    for start in np.random.default_rng(seed).permutation(len(drive) - FRAMES_OF_ROAD).tolist():
        localizer.reset()
        if not localizer.update(*lookout.see(drive[start])).summary.localized:
            break
    return int(start)
