"""The one rule for whether a sensor's data is recent enough to move on."""

import math

MAX_DELAY = 0.4  # seconds from a message's stamp to its arrival
MAX_LEAD = 0.25  # a simulator's clock may lag its sensors by a tick
MAX_SILENCE = 0.25
OTHER_CLOCK_SECONDS = 30.0


class Freshness:
    """Follows the stamps of one input. All times are seconds on the ROS clock."""

    def __init__(self, name: str, max_delay: float = MAX_DELAY) -> None:
        self.name, self._max_delay = name, max_delay
        self.stamp = self.arrival = -math.inf  # of the latest new message

    def hear(self, stamp: float, now: float) -> bool:
        """Whether the message is new. A driver that has hung may go on repeating its last one."""
        if stamp == self.stamp:
            return False
        self.stamp, self.arrival = stamp, now
        return True

    def is_silent(self, now: float, seconds: float = MAX_SILENCE) -> bool:
        return abs(now - self.arrival) > seconds

    def lateness(self) -> str:
        """What is wrong with the latest stamp, if anything."""
        delay = self.arrival - self.stamp
        if math.isnan(delay) or -MAX_LEAD <= delay <= self._max_delay:
            return ""
        if not self.stamp:
            return f"{self.name} without stamps"
        hint = " (check use_sim_time and the clocks)" if abs(delay) > OTHER_CLOCK_SECONDS or delay < 0 else ""
        if delay < 0:
            return f"{self.name} stamped {-delay:.1f} s ahead of the clock{hint}"
        return f"{self.name} too old, {delay:.1f} s late where {self._max_delay:g} s is allowed{hint}"

    def fault(self, now: float) -> str:
        """Empty if the robot may move on this input."""
        if not self.is_silent(now):
            return self.lateness()
        return (not self.stamp and self.lateness()) or f"no {self.name}"
