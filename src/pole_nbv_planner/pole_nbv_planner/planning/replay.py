"""Experience replay, uniform or prioritized (Schaul et al. 2016)."""

import numpy as np
import torch
from torch import Tensor

PRIORITY_POWER = 0.6
LEAST_ERROR = 0.01


class ReplayBuffer:
    def __init__(
        self, capacity: int, state_size: int, prioritized: bool, random: np.random.Generator
    ) -> None:
        self._rows = np.zeros((capacity, 2 * state_size + 3), np.float32)
        self._priorities = np.ones(capacity) if prioritized else None
        self._state_size, self._random, self._count = state_size, random, 0

    def add(self, state: np.ndarray, action: int, reward: float, following: np.ndarray, ends: bool) -> None:
        self._rows[self._count] = [*state, action, reward, *following, ends]
        if self._priorities is not None:  # sure to be replayed soon
            self._priorities[self._count] = self._priorities[: self._count + 1].max()
        self._count += 1

    def sample(self, size: int, correction: float) -> tuple[np.ndarray, Tensor, tuple[Tensor, ...]]:
        """Rows, their weights, and their parts as `add` took them. A `correction` of 1 undoes all bias."""
        if self._priorities is None:
            rows, weights = self._random.integers(self._count, size=size), np.ones(size)
        else:
            edges = self._priorities[: self._count].cumsum()
            rows = edges[:-1].searchsorted(self._random.random(size) * edges[-1])
            weights = self._priorities[rows] ** -correction
        parts = torch.from_numpy(self._rows[rows]).split([self._state_size, 1, 1, self._state_size, 1], dim=1)
        return rows, torch.from_numpy(weights / weights.mean()).float()[:, None], parts

    def reprioritize(self, rows: np.ndarray, errors: Tensor) -> None:
        if self._priorities is not None:
            self._priorities[rows] = (errors.detach().abs().numpy().ravel() + LEAST_ERROR) ** PRIORITY_POWER
