"""Tells a frame that is merely late from a clock that has jumped back."""

import math
from typing import Generic, TypeVar

Item = TypeVar("Item")

LATE_SECONDS = 1.0
MOST_LATE = 5  # in a row; more are a short bag that loops


class Timeline(Generic[Item]):
    """A frame from the past is held until the next ones show which it was."""

    def __init__(self) -> None:
        self.late = 0
        self._latest = -math.inf
        self._held: list[tuple[float, Item]] = []

    def add(self, stamp: float, item: Item) -> tuple[bool, list[Item]]:
        """Whether the clock has jumped back, and the items to process now."""
        if stamp >= self._latest:
            self.late, self._held, self._latest = self.late + len(self._held), [], stamp
            return False, [item]
        rising = [held for held in self._held if held[0] <= stamp]
        self.late, self._held = self.late + len(self._held) - len(rising), [*rising, (stamp, item)]
        return self._jump() if len(self._held) > (1 if self.is_far_back() else MOST_LATE) else (False, [])

    def flush(self) -> tuple[bool, list[Item]]:
        """For when no further frame comes."""
        return self._jump() if self.is_far_back() else (False, [])

    def is_far_back(self) -> bool:
        return bool(self._held) and self._latest - self._held[0][0] > LATE_SECONDS

    def _jump(self) -> tuple[bool, list[Item]]:
        held, self._held, self._latest = self._held, [], self._held[-1][0]
        return True, [item for _, item in held]
