"""Keeps slow work off the executor, whose timers must stop a moving robot on time."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Generic, TypeVar

from rclpy.node import Node

Result = TypeVar("Result")


class Background(Generic[Result]):
    """One job at a time runs in a thread. The callback gets it on the executor, once it is done."""

    def __init__(self, node: Node, callback: Callable[[Future[Result]], None]) -> None:
        self._node, self._callback = node, callback
        self._pool, self._wake = ThreadPoolExecutor(1), node.create_guard_condition(self._hand_over)
        self._job: Future[Result] | None = None

    @property
    def is_busy(self) -> bool:
        return self._job is not None

    def start(self, work: Callable[[], Result]) -> None:
        self._job = self._pool.submit(work)
        self._job.add_done_callback(lambda _: self._wake.trigger())

    def abandon(self) -> None:
        if self._job:
            wait([self._job])
            self._job = None

    def close(self) -> None:
        self._pool.shutdown()
        self._job = None
        self._node.destroy_guard_condition(self._wake)

    def _hand_over(self) -> None:
        if (job := self._job) and job.done():
            self._job = None
            self._callback(job)
