"""What every kind of recording offers."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path

from tqdm import tqdm

from placewise_core.frames import Frame

UNTIMED_RATE = 5.0  # frames a second, for a recording without stamps


class Recording(ABC):
    has_poses = False
    has_odometry = False

    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = Path(os.path.normpath(path.absolute())).name

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def __iter__(self) -> Iterator[Frame]: ...

    def with_progress(self) -> Iterable[Frame]:
        """The frames, with a progress bar on a terminal."""
        return tqdm(self, desc=self.name, unit="frame", disable=None, leave=False)
