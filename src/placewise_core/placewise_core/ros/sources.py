"""Follows one source when two publish on the same topic, as two drivers with default settings do."""

import time
from collections.abc import Callable
from dataclasses import dataclass

TAKEOVER_SECONDS, TAKEOVER_MESSAGES = 1.0, 3  # of the followed source's silence, as after its restart
RIVAL_SECONDS = 10.0  # likewise, for a source that has been heard beside it
MOST_MISSED, MOST_MISSED_A_SECOND = 10, 200
MOST_SOURCES = 8
SAME_FRAME = "following the one that was heard first"


@dataclass(eq=False)
class Source:
    frame: str
    number: int  # of its last message
    heard: float  # on the steady clock
    unanswered: int = 0  # its messages since the followed source's last
    is_rival: bool = False


class SourceFilter:
    """Sources differ by their frame, or else by the numbers that each publisher gives its messages."""

    def __init__(self, count_publishers: Callable[[], int]) -> None:
        self._count_publishers = count_publishers
        self._sources: list[Source] = []  # the first is followed

    @property
    def has_others(self) -> bool:
        return len(self._sources) > 1

    def accepts(self, frame: str, number: int | None) -> bool:
        now = time.monotonic()
        source, followed = self._identify(frame, number, now), self._sources[0]
        source.number, source.heard, source.unanswered = number or 0, now, source.unanswered + 1
        if source is followed:
            for other in self._sources[1:]:
                other.is_rival, other.unanswered = other.is_rival or other.unanswered > 0, 0
            return True
        patience = RIVAL_SECONDS if source.is_rival else TAKEOVER_SECONDS
        if now - followed.heard > patience and source.unanswered >= TAKEOVER_MESSAGES:
            self._sources = [source]
        return source is self._sources[0]

    def rival(self) -> str:
        """Which is followed, if two are publishing now."""
        for other in self._sources[1:]:
            if other.is_rival and time.monotonic() - other.heard < RIVAL_SECONDS:
                followed = self._sources[0].frame
                return (
                    f"following '{followed}', not '{other.frame}'" if followed != other.frame else SAME_FRAME
                )
        return ""

    def _identify(self, frame: str, number: int | None, now: float) -> Source:
        """A message without a frame, as a damaged one is, may be from any source."""
        alike = [source for source in self._sources if frame in (source.frame, "")]
        earlier = [source for source in alike if number and source.number < number]
        nearest = min(earlier, key=lambda source: (-source.number, source.heard), default=None)
        missed = (number or 0) - nearest.number if nearest else 0
        if nearest and missed <= MOST_MISSED + MOST_MISSED_A_SECOND * (now - nearest.heard):
            return nearest
        if alike and (number is None or self._count_publishers() < 2):
            return alike[0]
        self._sources = [*self._sources[: MOST_SOURCES - 1], Source(frame, 0, now)]
        return self._sources[-1]
