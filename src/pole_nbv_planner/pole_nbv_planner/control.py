"""Runs a search in a thread that does nothing else, so that no other work can delay a command."""

import threading
import time
from collections.abc import Callable

from placewise_core.freshness import MAX_SILENCE
from pole_nbv_planner.inputs import Inputs
from pole_nbv_planner.search.search import LOST_SECONDS, STILL, Search

TICK_SECONDS = 0.03


class ControlLoop:
    """The search follows the ROS clock. Only the watchdog, which stops the robot if that stands, does not."""

    def __init__(
        self, search: Search, inputs: Inputs, clock: Callable[[], float], send: Callable[[float, float], None]
    ) -> None:
        self.search = search
        self.status = inputs.status  # the one that the search last acted on
        self._inputs, self._clock, self._send = inputs, clock, send
        self._is_held = self._has_moved = False
        self._time, self._clock_moved = clock(), time.monotonic()
        self._ending = threading.Event()
        self._thread = threading.Thread(target=self._run, name="control", daemon=True)
        self._thread.start()

    @property
    def has_ended(self) -> bool:
        return not self._thread.is_alive()

    def hold(self, is_held: bool) -> None:
        """The robot is stopped when this returns. Loading a library blocks every thread of Python."""
        with self._inputs.lock:
            self._is_held, self._clock_moved = is_held, time.monotonic()
            if is_held and not self.search.outcome:
                self.search.hold()
                self._command(STILL)

    def end(self, outcome: str) -> None:
        """Returns after the last command, which is zero."""
        with self._inputs.lock:
            self.search.outcome = self.search.outcome or outcome
        self._ending.set()
        self._thread.join()

    def _run(self) -> None:
        try:
            while not self._ending.wait(TICK_SECONDS):
                with self._inputs.lock:
                    if self.search.outcome:
                        break
                    self._command(self._velocity())
        finally:
            self.search.outcome = self.search.outcome or "the control loop failed"
            self._command(STILL)

    def _velocity(self) -> tuple[float, float]:
        if (now := self._clock()) != self._time:
            self._time, self._clock_moved = now, time.monotonic()
        if self._is_held:
            return STILL
        velocity, self.status = self.search.tick(self._inputs.senses, now), self._inputs.status
        standing = time.monotonic() - self._clock_moved
        if standing > LOST_SECONDS:
            self.search.outcome = self.search.outcome or f"the ROS clock stood still for {LOST_SECONDS:.0f} s"
        return STILL if standing > MAX_SILENCE else velocity

    def _command(self, velocity: tuple[float, float]) -> None:
        # A search that never moves stays off the topic, where even zeros would override another driver.
        self._has_moved |= velocity != STILL
        if self._has_moved:
            self._send(*velocity)
