"""Train with Adam until the accuracy stops rising, by the authors' rule."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import nan

import numpy as np
import torch
from torch import Tensor

from neuropriors.replication.gem.stack import Stack
from neuropriors.replication.gem.training import cross_entropy, minibatches, rows, train_stack
from neuropriors.replication.gem.transfer.settings import Stopping
from neuropriors.replication.gem.transfer.task import Task


@dataclass(frozen=True)
class Trained:
    """A stack of one network, and how the last stage of its training ended."""

    network: Stack
    steps: int = 0
    converged: bool = True  # False if it met its limit of steps first
    best_check: float = nan  # the figure that the authors report


def has_stalled(checks: Sequence[float], patience: int) -> bool:
    """Whether the last `patience` checks are all below the best.

    >>> has_stalled([0.5, 0.7, 0.6, 0.65], 2), has_stalled([0.5, 0.7, 0.6, 0.7], 2)
    (True, False)
    """
    return max(checks[-patience:]) < max(checks)


def train_until_stalled(
    networks: Stack,
    task: Task,
    generators: Sequence[np.random.Generator],
    rate: float,
    batch: int,
    rule: Stopping,
) -> list[Trained]:
    """Train a stack in place. A run that stalls waits for the others with a rate of 0."""
    train, validation = task.train, task.validation
    batches = minibatches(generators, len(train.labels), batch)
    check_batches = minibatches(generators, len(validation.labels), rule.check_images)
    rates = torch.full((len(generators),), rate, device=networks.device)
    checks: list[list[float]] = [[] for _ in generators]
    stopped_at: dict[int, int] = {}

    def objective(networks: Stack) -> Tensor:
        chosen = next(batches)
        logits = networks.outputs(rows(train.inputs, chosen))
        return cross_entropy(logits, rows(train.labels, chosen))

    def check(networks: Stack, done: int) -> bool:
        if done % rule.check_every:
            return False
        chosen = next(check_batches)
        guesses = networks.outputs(rows(validation.inputs, chosen)).argmax(dim=-1)
        accuracies = (guesses == rows(validation.labels, chosen)).float().mean(dim=1)
        for run, accuracy in enumerate(accuracies.tolist()):
            if run not in stopped_at:
                checks[run].append(accuracy)
                if has_stalled(checks[run], rule.patience):
                    stopped_at[run], rates[run] = done, 0
        return len(stopped_at) == len(generators)

    train_stack(networks, objective, steps=rule.most_steps, rate=lambda _: rates, observe=check)
    return [
        Trained(
            networks.with_tensors({name: t[run, None] for name, t in networks.tensors.items()}),
            steps=stopped_at.get(run, rule.most_steps),
            converged=run in stopped_at,
            best_check=max(checks[run]),
        )
        for run in range(len(generators))
    ]
