"""Scores categories against the rooms that a recording names."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import mean

from placewise_core.frames import Frame


class RoomScore:
    def __init__(self, classes: Sequence[str]) -> None:
        self._classes = classes
        self._right: dict[str, list[bool]] = defaultdict(list)

    def add(self, frame: Frame, category: str) -> None:
        if frame.true_room:
            self._right[frame.true_room].append(category == frame.true_room)

    def summary(self) -> dict[str, str]:
        known = {room: right for room, right in self._right.items() if room in self._classes}
        lines = {}
        if known:
            each = ", ".join(f"{room} {mean(right):.0%}" for room, right in known.items())
            lines["rooms"] = f"{mean(map(mean, known.values())):.1%} as a mean over classes ({each})"
        if others := [f"{room} ({len(right)})" for room, right in self._right.items() if room not in known]:
            lines["frames of rooms that the model lacks"] = ", ".join(others)
        return lines
