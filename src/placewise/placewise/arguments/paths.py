"""The types of every path on the command line. A command gets its paths only through `placewise.guard`."""

from argparse import Namespace
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum
from pathlib import Path


class Kind(Enum):
    """What an output holds, as messages name it. An existing file is replaced only by one of its own kind."""

    MAP = "map"
    ROOM_MODEL = "room model"
    POLE_MODEL = "pole model"
    PLANNER_MODEL = "planner model"
    TABLE = "table"
    TRAJECTORY = "trajectory"
    REPORT = "report"
    PLOT = "plot"
    FIGURES = "file of figures"
    ANIMATION = "animation"
    LOG = "log"
    RECORDING = "recording"  # never replaced
    WORLD = "world"  # a folder that is made anew
    CACHE = "cache"  # a folder that is only added to, by any number of commands


@dataclass(frozen=True)
class Input:
    value: Path | str  # a string may be a path or a name on the model hub


@dataclass(frozen=True)
class Output:
    """One file, or a folder with the files that the command writes in it."""

    value: Path
    content: Kind | Callable[[Namespace], Mapping[str, Kind]]
    updates: str = ""  # the input that it may be

    def files(self, options: Namespace) -> dict[Path, Kind]:
        if isinstance(self.content, Kind):
            return {self.value: self.content}
        return {self.value / name: kind for name, kind in self.content(options).items()}


def reads(text: str) -> Input:
    return Input(Path(text))


def writes(
    content: Kind | Callable[[Namespace], Mapping[str, Kind]], updates: str = ""
) -> Callable[[str], Output]:
    return lambda text: Output(Path(text), content, updates)
