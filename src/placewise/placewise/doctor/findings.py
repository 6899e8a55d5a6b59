"""What a check finds."""

from collections.abc import Callable
from typing import Literal, NamedTuple


class Finding(NamedTuple):
    verdict: Literal["ok", "note", "problem"]
    subject: str
    text: str


Report = Callable[[Finding], None]
