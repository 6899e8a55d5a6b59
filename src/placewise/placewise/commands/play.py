"""`placewise bag play`."""

from argparse import Namespace
from contextlib import closing

from rclpy.node import Node

from placewise.commands.inputs import opened
from placewise_core.errors import PlacewiseError
from placewise_core.limits import MAX_FRAME_RATE
from placewise_core.recordings.stream import messages
from placewise_core.ros.playback import Player
from placewise_core.ros.process import ros_context
from placewise_core.ros.topics import PLAYER


def run(options: Namespace) -> None:
    if (options.fps or 0) > MAX_FRAME_RATE:
        raise PlacewiseError(f"--fps: the limit is {MAX_FRAME_RATE:.0f}")
    recording = opened(options, options.recording)
    with ros_context(options.ros_args), closing(Player(Node(PLAYER), options.rate, options.fps)) as player:
        player.play(messages(recording, options.jpeg))
        while options.loop:
            player.play(messages(recording, options.jpeg))
