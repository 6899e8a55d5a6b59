"""Runs a Gazebo server, and sends it requests."""

import multiprocessing
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from gz.msgs11.boolean_pb2 import Boolean
from gz.transport14 import Node

from placewise_core.errors import PlacewiseError
from placewise_sim.processes import running
from placewise_sim.sdf import WORLD_NAME

PATIENCE_SECONDS = 90


class Server:
    def __init__(self, log: Path, requester: ProcessPoolExecutor) -> None:
        self._log, self._requester = log, requester

    def request(self, service: str, message: Any) -> None:
        asked = self._requester.submit(_request, service, type(message), message.SerializeToString())
        if not asked.result():
            raise self.failure(f"does not answer {service}")

    def failure(self, symptom: str) -> PlacewiseError:
        last_words = self._log.read_text().strip().rpartition("\n")[2]
        return PlacewiseError(f"Gazebo {symptom}; it last said: {last_words}")


@contextmanager
def gazebo_server(world: Path, paused: bool) -> Iterator[Server]:
    """Headless. Its output goes to a log file beside the world."""
    command = ["gz", "sim", "-s", "--headless-rendering", *([] if paused else ["-r"]), str(world)]
    log = world.with_suffix(".log")
    # Requests time out in a process that also holds subscriptions.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as requester, running(command, log):
        yield Server(log, requester)


@cache
def _node() -> Node:
    return Node()


def _request(service: str, kind: Any, content: bytes) -> bool:
    name = f"/world/{WORLD_NAME}/{service}"
    answered, reply = _node().request(name, kind.FromString(content), kind, Boolean, 1000 * PATIENCE_SECONDS)
    return bool(answered and reply.data)
