"""A node's debug image and RViz markers, made only while someone subscribes."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Vector3
from rclpy.duration import Duration
from rclpy.publisher import Publisher
from sensor_msgs.msg import Image
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from placewise_core.ros.conversions import image_message

GREY, ORANGE, GREEN, WHITE = (0.6, 0.65, 0.7), (0.91, 0.35, 0.05), (0.2, 0.8, 0.3), (1.0, 1.0, 1.0)
LIFETIME = Duration(seconds=2).to_msg()  # what a node has stopped saying disappears


class Displays:
    def __init__(self, output: Callable[[type, str], Publisher]) -> None:
        self._images, self.markers = output(Image, "~/debug_image"), output(MarkerArray, "~/markers")

    def show(self, header: Header, draw: Callable[[], np.ndarray], mark: Callable[[], list[Marker]]) -> None:
        if self._images.get_subscription_count():
            self._images.publish(image_message(header, draw()))
        if self.markers.get_subscription_count():
            self.markers.publish(MarkerArray(markers=mark()))


def marker(
    frame: str,
    name: str,
    kind: int,
    size: float,
    colour: Sequence[float],
    points: Iterable[Sequence[float]] = (),
    **fields: Any,
) -> Marker:
    """It has no stamp, so RViz places it by the latest transform."""
    return Marker(
        header=Header(frame_id=frame),
        ns=name,
        type=kind,
        scale=Vector3(x=size, y=size, z=size),
        color=ColorRGBA(r=colour[0], g=colour[1], b=colour[2], a=1.0),
        points=[Point(x=float(x), y=float(y), z=float(z)) for x, y, z in points],
        **{"lifetime": LIFETIME} | fields,
    )
