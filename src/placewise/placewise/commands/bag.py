"""`placewise bag play`."""

from argparse import Namespace

from rclpy.node import Node

from placewise_core.recordings import open_recording
from placewise_core.ros import playback
from placewise_core.ros.process import ros_context


def play(options: Namespace) -> None:
    recording = open_recording(options.recording, options.image_topic)
    with ros_context(options.ros_args):
        playback.play(Node("placewise_player"), recording, options.fps)
