"""Train with Adam until the accuracy stops rising, by the authors' rule."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import nan

import numpy as np

from neuropriors.replication.experiments.gem.batches import classification, minibatches
from neuropriors.replication.experiments.gem.stack import Stack
from neuropriors.replication.experiments.gem.training import train_stack
from neuropriors.replication.experiments.gem.transfer import Stopping
from neuropriors.replication.experiments.gem.transfer.task import Task
from neuropriors.replication.training.schedules import constant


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
    network: Stack, task: Task, random: np.random.Generator, rate: float, batch: int, rule: Stopping
) -> Trained:
    """Train a stack of one network, in place."""
    train, validation = task.train, task.validation
    check_batches = minibatches([random], len(validation.labels), rule.check_images)
    checks: list[float] = []

    def check(network: Stack, done: int) -> bool:
        (chosen,) = next(check_batches)
        (guesses,) = network.outputs(validation.inputs[chosen]).argmax(dim=-1)
        checks.append(float((guesses == validation.labels[chosen]).float().mean()))
        return has_stalled(checks, rule.patience)

    train_stack(
        network,
        classification(train.inputs, train.labels, network.architecture.sizes[-1], [random], batch),
        steps=rule.most_steps,
        rate=constant(rate),
        observe=check,
        after=range(rule.check_every, rule.most_steps + 1, rule.check_every),
    )
    converged = has_stalled(checks, rule.patience)
    steps = len(checks) * rule.check_every if converged else rule.most_steps
    return Trained(network, steps, converged, max(checks))
