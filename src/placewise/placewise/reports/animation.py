"""A search in Gazebo as a GIF: what the robot saw, and where it was and believed itself to be."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

from placewise_core.decoding import decode_message
from placewise_core.drafts import replacing
from placewise_core.drawing import draw_poles
from placewise_core.frames import Frame
from placewise_core.geometry import Pose
from placewise_core.odometry import OdometryTrack
from placewise_core.ros import topics
from placewise_sim.worlds import Scenery

SIDE, MOST_FRAMES = 240, 36
FRAME_MS, LAST_FRAME_MS = 200, 2500
SURROUNDINGS = 6.0  # metres round the route
WALL, ROUTE, TRUTH = (150, 140, 130), (225, 215, 205), (30, 30, 30)
SEARCHING, LOCALIZED = (12, 89, 232), (53, 142, 31)


class Plan:
    """The world from above."""

    def __init__(self, scenery: Scenery) -> None:
        route = np.array([scenery.ROUTE.pose_along(s)[:2] for s in np.arange(0, scenery.ROUTE.length, 0.5)])
        self._centre = (route.min(axis=0) + route.max(axis=0)) / 2
        self._scale = SIDE / (np.ptp(route, axis=0).max() + 2 * SURROUNDINGS)
        self.picture = np.full((SIDE, SIDE, 3), 255, np.uint8)
        cv2.polylines(self.picture, [self._pixels(route)], True, ROUTE, 3, cv2.LINE_AA)
        for shape in filter(lambda shape: shape.is_obstacle, scenery.shapes):
            corners = np.multiply([(-1, -1), (-1, 1), (1, 1), (1, -1)], shape.size[:2]) / 2
            cv2.fillPoly(
                self.picture, [self._pixels([shape.pose.after(Pose(x, y, 0))[:2] for x, y in corners])], WALL
            )

    def mark(self, picture: np.ndarray, pose: Pose, colour: tuple[int, int, int], size: float) -> None:
        reach = size / self._scale
        tips = [pose.after(Pose(reach * x, reach * y, 0))[:2] for x, y in ((1, 0), (-0.7, 0.6), (-0.7, -0.6))]
        cv2.fillPoly(picture, [self._pixels(tips)], colour, cv2.LINE_AA)

    def _pixels(self, points: Any) -> np.ndarray:
        return ((points - self._centre) * [self._scale, -self._scale] + SIDE / 2).astype(np.int32)


def save_animation(
    path: Path,
    scenery: Scenery,
    heard: Mapping[str, Mapping[float, Any]],
    truth: OdometryTrack,
    start: float,
    end: float,
) -> None:
    """`heard` has the messages of each topic by their stamps."""
    needed = [heard[topic] for topic in (topics.IMAGE, topics.LANDMARKS, topics.STATUS)]
    stamps = [
        stamp for stamp in needed[0] if start - 1 <= stamp <= end and all(stamp in each for each in needed)
    ]
    plan, frames = Plan(scenery), []
    for stamp in stamps[:: -(len(stamps) // MOST_FRAMES + 1)][::-1]:
        image, landmarks, status = (messages[stamp] for messages in needed)
        above, colour = plan.picture.copy(), LOCALIZED if status.state == status.LOCALIZED else SEARCHING
        plan.mark(above, Pose(status.x, status.y, status.yaw), colour, 5 + 8 * status.confidence)
        if pose := truth.at(stamp):
            plan.mark(above, pose, TRUTH, 6)
        above[:26] = 255
        caption = f"{max(stamp - start, 0):.1f} s: {status.state}, {status.confidence:.0%}"
        cv2.putText(above, caption, (8, 18), cv2.FONT_HERSHEY_SIMPLEX, 0.5, colour, 1, cv2.LINE_AA)
        view = draw_poles(
            Frame("", stamp, decode_message(image).image), landmarks.poles, SIDE * image.width // image.height
        )
        frames.append(Image.fromarray(np.hstack([view, above])[..., ::-1]).quantize(96))
    durations = [FRAME_MS] * (len(frames) - 1) + [LAST_FRAME_MS]
    with replacing(path) as draft:
        frames[0].save(draft, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0)
