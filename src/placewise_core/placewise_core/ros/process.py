"""Runs nodes in a process until it is asked to stop."""

import logging
import signal
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.lifecycle import TransitionCallbackReturn
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions
from threadpoolctl import threadpool_limits

from placewise_core.errors import PlacewiseError
from placewise_core.ros.feed import FrameFeed
from placewise_core.ros.node import FrameNode
from placewise_core.ros.parameters import misspelt_sections, unused_parameters
from placewise_core.ros.transport import large_messages

WAKE_SECONDS = 0.1
PARTING_SECONDS = 0.5  # for a goal's result to be delivered


class NodeLogHandler(logging.Handler):
    """Passes what the libraries of Placewise log on to a node's logger."""

    def __init__(self, node: FrameNode) -> None:
        super().__init__()
        self._logger = node.get_logger()

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            self._logger.warning(record.getMessage())
        else:
            self._logger.info(record.getMessage())


@contextmanager
def ros_context(arguments: Sequence[str]) -> Iterator[None]:
    # rclpy's own handlers would shut DDS down before the planner could stop the robot.
    try:
        rclpy.init(args=["placewise", *arguments], signal_handler_options=SignalHandlerOptions.NO)
    except Exception as error:  # rclpy's extension module has its own error types
        raise PlacewiseError(f"cannot start ROS: {' '.join(str(error).split())}") from error
    try:
        yield
    finally:
        rclpy.try_shutdown()


def run_nodes(
    kinds: Sequence[type[FrameNode]], arguments: Sequence[str], overrides: Mapping[str, str]
) -> None:
    parameters = [Parameter(name, value=value) for name, value in overrides.items()]
    # NumPy's work on a frame is too small to share, and its idle threads would spin against the trunk's.
    with large_messages(), ros_context(arguments), threadpool_limits(1, "blas"), ExitStack() as stack:
        feed, executor = FrameFeed(), SingleThreadedExecutor()
        for kind in kinds:
            stack.callback(kind(feed, parameters).unload)
        library_log = logging.getLogger("placewise_core")
        library_log.setLevel(logging.INFO)
        library_log.handlers, library_log.propagate = [NodeLogHandler(feed.nodes[-1])], False
        for node in feed.nodes:
            node.mistakes += unused_parameters(node, feed.nodes)
        feed.nodes[0].mistakes += misspelt_sections(arguments)
        _activate([node for node in feed.nodes if node.setting("activate_on_start")])
        stopping = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: stopping.set())
        for node in feed.nodes:
            executor.add_node(node)
        while not stopping.is_set():
            executor.spin_once(WAKE_SECONDS)
        deadline = time.monotonic() + PARTING_SECONDS * any(node.owes_answer for node in feed.nodes)
        for node in feed.nodes:
            node.unload()
        while time.monotonic() < deadline:
            executor.spin_once(PARTING_SECONDS / 10)


def run_alone(kind: type[FrameNode]) -> None:
    try:
        run_nodes([kind], sys.argv[1:], {})
    except PlacewiseError as error:
        sys.exit(f"{kind.NAME}: {error}")


def _activate(nodes: Sequence[FrameNode]) -> None:
    """Configure all before activating any, so that the network is built once, with every head."""
    for transition in (FrameNode.trigger_configure, FrameNode.trigger_activate):
        for node in nodes:
            if transition(node) != TransitionCallbackReturn.SUCCESS:
                raise PlacewiseError(". ".join([node.failure, *node.mistakes]))
