"""Deep Q-learning on the landmark vector, with experience replay and Boltzmann exploration."""

import copy
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from tqdm import trange

from placewise_core.inference.network import to_arrays
from pole_nbv_planner.landmarks import RANGES
from pole_nbv_planner.planning.environment import RouteEnvironment
from pole_nbv_planner.planning.policy import EVERY_VECTOR, PLANNER_MODEL, STEPS

WIDTH = 32


@dataclass(frozen=True)
class PlannerTraining:
    steps: int = 10000
    batch: int = 128
    learning_rate: float = 2e-3
    discount: float = 0.98
    target_interval: int = 200
    seed: int = 0


def train_dqn(environment: RouteEnvironment, settings: PlannerTraining) -> nn.Module:
    torch.manual_seed(settings.seed)
    random = np.random.default_rng(settings.seed)
    network = nn.Sequential(
        nn.Linear(RANGES, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, len(STEPS))
    )
    optimizer = torch.optim.AdamW(network.parameters(), settings.learning_rate, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, settings.steps)
    states, next_states = torch.zeros(2, settings.steps, RANGES)
    rewards, continues = torch.zeros(2, settings.steps)
    actions = torch.zeros(settings.steps, dtype=torch.long)
    episode = environment.begin(random.choice(environment.starts))

    for step in trange(settings.steps, desc="training", disable=None):
        if step % settings.target_interval == 0:
            target = copy.deepcopy(network).requires_grad_(False)
        states[step] = torch.from_numpy(environment.observe(episode))
        actions[step] = torch.multinomial(network(states[step]).softmax(dim=0), 1)
        after = environment.step(episode, STEPS[actions[step]])
        next_states[step] = torch.from_numpy(environment.observe(after))
        rewards[step], continues[step] = episode.cost - after.cost, not after.is_localized
        episode = environment.begin(random.choice(environment.starts)) if after.is_over else after

        replayed = torch.randint(step + 1, (settings.batch,))
        future = settings.discount * continues[replayed] * target(next_states[replayed]).amax(dim=1)
        values = network(states[replayed]).gather(1, actions[replayed, None])[:, 0]
        optimizer.zero_grad()
        functional.smooth_l1_loss(values, rewards[replayed] + future).backward()
        optimizer.step()
        schedule.step()
    return network


def save_planner(path: Path, network: nn.Module, settings: PlannerTraining) -> None:
    values = network(torch.from_numpy(EVERY_VECTOR)).detach().numpy()
    PLANNER_MODEL.save(
        path, to_arrays(network) | {"values": values}, {"steps": STEPS, "training": asdict(settings)}
    )
