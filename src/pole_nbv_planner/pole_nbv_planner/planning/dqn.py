"""Deep Q-learning on the landmark vector, with experience replay and Boltzmann exploration."""

import copy
from dataclasses import dataclass

import gymnasium
import numpy as np
import torch
from torch import Tensor, nn
from tqdm import trange

from pole_nbv_planner.landmarks import RANGES
from pole_nbv_planner.planning.episodes import STEPS
from pole_nbv_planner.planning.policy import EVERY_VECTOR
from pole_nbv_planner.planning.replay import ReplayBuffer

WIDTH = 32
VALUE_SCALE = 10.0  # about the cost of an episode
FIRST_CORRECTION = 0.4


@dataclass(frozen=True)
class PlannerTraining:
    steps: int = 40_000
    steps_per_update: int = 8
    batch: int = 256
    learning_rate: float = 3e-3
    weight_decay: float = 0.5
    discount: float = 0.99
    target_interval: int = 800
    dueling: bool = False
    prioritized: bool = False
    seed: int = 0


class QNetwork(nn.Module):
    """If dueling (Wang et al. 2016), it has the state's value and the actions' advantages apart."""

    def __init__(self, dueling: bool) -> None:
        super().__init__()
        self.hidden = nn.Sequential(nn.Linear(RANGES, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU())
        self.actions = nn.Linear(WIDTH, len(STEPS))
        self.value = nn.Linear(WIDTH, 1) if dueling else None

    def forward(self, vectors: Tensor) -> Tensor:
        hidden = self.hidden(vectors)
        values = self.actions(hidden)
        if self.value is not None:
            values = self.value(hidden) + values - values.mean(dim=-1, keepdim=True)
        return VALUE_SCALE * values

    def table(self) -> np.ndarray:
        return self(torch.from_numpy(EVERY_VECTOR)).detach().numpy()


def boltzmann(values: np.ndarray, random: np.random.Generator) -> int:
    """An action, with a chance proportional to exp(Q)."""
    return int((values + random.gumbel(size=len(values))).argmax())


def train_dqn(environment: gymnasium.Env, settings: PlannerTraining) -> QNetwork:
    torch.manual_seed(settings.seed)
    random, network = np.random.default_rng(settings.seed), QNetwork(settings.dueling)
    optimizer = torch.optim.AdamW(
        network.parameters(), settings.learning_rate, weight_decay=settings.weight_decay, fused=True
    )
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, settings.steps // settings.steps_per_update)
    memory = ReplayBuffer(settings.steps, RANGES, settings.prioritized, random)
    state, _ = environment.reset(seed=settings.seed)

    for step in trange(settings.steps, desc="training", disable=None, leave=False):
        if step % settings.target_interval == 0:
            target = copy.deepcopy(network).requires_grad_(False)
        with torch.no_grad():
            action = boltzmann(network(torch.from_numpy(state)).numpy(), random)
        following, reward, terminated, truncated, _ = environment.step(action)
        memory.add(state, action, float(reward), following, terminated)
        state = environment.reset()[0] if terminated or truncated else following
        if (step + 1) % settings.steps_per_update:
            continue

        correction = FIRST_CORRECTION + (1 - FIRST_CORRECTION) * step / settings.steps
        rows, weights, (states, actions, rewards, followers, ends) = memory.sample(settings.batch, correction)
        future = settings.discount * (1 - ends) * target(followers).amax(dim=1, keepdim=True)
        errors = network(states).gather(1, actions.long()) - rewards - future
        memory.reprioritize(rows, errors)
        optimizer.zero_grad()
        (weights * errors.square()).mean().backward()  # a robust loss would overlook the rare wrong fix
        optimizer.step()
        schedule.step()
    return network
