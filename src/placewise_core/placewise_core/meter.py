"""How often something has happened of late."""

import math
import time
from collections import deque

WINDOW_SECONDS = 3.0
MOST_EVENTS = 5000


class Meter:
    def __init__(self) -> None:
        self.count = 0
        self._times: deque[float] = deque(maxlen=MOST_EVENTS)

    def tick(self, events: int = 1) -> None:
        self.count += events
        self._times.extend([time.monotonic()] * events)

    @property
    def silence(self) -> float:
        """Seconds since the last event."""
        return time.monotonic() - self._times[-1] if self._times else math.inf

    @property
    def rate(self) -> float:
        """Events a second."""
        now = time.monotonic()
        while len(self._times) > 1 and self._times[0] < now - WINDOW_SECONDS:
            self._times.popleft()
        if self.silence > WINDOW_SECONDS:
            return 0.0
        is_new = self.count == len(self._times) > 1
        span = max(now - self._times[0], 1.0) if is_new else WINDOW_SECONDS
        return len(self._times) / span
