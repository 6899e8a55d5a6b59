"""The state of a training run, kept on disk so that an interrupted run can go on."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from placewise_core.drafts import replacing

LEAST_INTERVAL = 5.0  # seconds
SAVING_SHARE = 0.05  # of the time, at most


class Checkpoint:
    def __init__(self, path: Path, parts: Mapping[str, Any]) -> None:
        """Each part has a `state_dict`."""
        self._path, self._parts = path, parts
        self._due = 0.0

    def restore(self) -> int:
        """The number of steps already taken."""
        if not self._path.exists():
            return 0
        state = torch.load(self._path, "cpu", weights_only=True)
        for name, part in self._parts.items():
            part.load_state_dict(state[name])
        return int(state["steps"])

    def save_if_due(self, steps: int) -> None:
        if (start := time.monotonic()) < self._due:
            return
        with replacing(self._path) as draft, draft.open("wb") as file:
            torch.save(
                {name: part.state_dict() for name, part in self._parts.items()} | {"steps": steps}, file
            )
        self._due = start + max(LEAST_INTERVAL, (time.monotonic() - start) / SAVING_SHARE)
