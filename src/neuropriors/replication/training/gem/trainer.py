"""Train a direct or encoded network on minibatches."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, Self

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.training.ensemble import (
    Parameters,
    find_device,
    fit,
    flushed_denormals,
)
from neuropriors.replication.training.gem.compiled import CompiledRun
from neuropriors.replication.training.schedules import Schedule

SAMPLES_AT_ONCE = 2000
STEPS_AT_ONCE = 500


class Batches(NamedTuple):
    """Two tables with a row a sample, and the rows that are `chosen`: steps x batch."""

    inputs: Tensor
    targets: Tensor  # each class's probability; if `is_binary`, each output's own
    chosen: Array
    is_binary: bool = False

    def loss(self, network: nn.Module) -> Tensor:
        """The mean cross-entropy on the first minibatch."""
        criterion = binary_cross_entropy_with_logits if self.is_binary else cross_entropy
        return criterion(network(self.inputs[self.chosen[0]]), self.targets[self.chosen[0]])


# A number of steps -> the minibatches of the next steps: at least one, and at most so many
Objective = Callable[[int], Batches]


def shuffled_batches(random: Generator, samples: int, size: int) -> Iterator[Array]:
    """Endless indices, `size` at a time. The samples are shuffled anew for every pass."""
    size = min(size, samples)
    while True:
        yield from random.permutation(samples)[: samples - samples % size].reshape(-1, size)


def pixels(images: Array, device: str = "cpu") -> Tensor:
    """Bytes as intensities from 0 to 1."""
    return torch.from_numpy(images / np.float32(255)).to(find_device(device))


@dataclass(frozen=True)
class Samples:
    """What a classifier learns from or is scored on: a row of inputs and a label for each."""

    inputs: Tensor
    labels: Array

    @classmethod
    def load(cls, data: Arrays, split: str, device: str) -> Self:
        """The arrays SPLIT_images and SPLIT_labels."""
        return cls(pixels(data[f"{split}_images"], device), data[f"{split}_labels"])

    def objective(self, classes: int, random: Generator, batch: int) -> Objective:
        """Cross-entropy on minibatches."""
        targets = self.inputs.new_tensor(np.eye(classes)[self.labels])
        batches = shuffled_batches(random, len(targets), batch)
        return lambda steps: Batches(self.inputs, targets, np.array([*islice(batches, steps)]))

    @torch.no_grad()
    def accuracy(self, network: nn.Sequential) -> float:
        logits = torch.cat([*map(network, self.inputs.split(SAMPLES_AT_ONCE))])
        return float(share_right(logits.cpu().numpy(), self.labels))


def share_right(logits: Array, labels: Array) -> Array:
    """The accuracy of samples x classes, or of each in a stack of those; NaN if it has diverged."""
    correct = (logits.argmax(axis=-1) == labels).mean(axis=-1)
    return np.where(np.isfinite(logits).all(axis=(-2, -1)), correct, np.nan)


# Called after some of the steps. It ends the training by returning true.
Observer = Callable[[], bool | None]


def train_network(
    network: nn.Sequential,
    objective: Objective,
    steps: int,
    rate: Schedule,
    observe: Observer = lambda: False,
    after: Collection[int] = (),
) -> bool:
    """Run Adam in place, and `observe` it `after` so many steps. Return whether it failed."""
    if not next(network.parameters()).is_cpu:
        return train_plainly(network, objective, steps, rate, observe, after)
    run, done = None, 0
    with flushed_denormals():
        while done < steps:
            pause = min(steps, done + STEPS_AT_ONCE, *(at for at in after if at > done))
            inputs, targets, chosen, is_binary = objective(pause - done)
            rates = np.array([rate(done + step) for step in range(len(chosen))], dtype=float)
            run = run or CompiledRun(network, batch=chosen.shape[1])
            run.train((inputs.numpy(), targets.numpy(), chosen, is_binary), rates)
            done += len(chosen)
            if done in after or done == steps:
                run.store()
            if done in after and observe():
                break
    return run is not None and run.failed


def train_plainly(
    network: nn.Sequential,
    objective: Objective,
    steps: int,
    rate: Schedule,
    observe: Observer,
    after: Collection[int],
) -> bool:
    """The definition, and the GPU path: an ensemble of one run."""
    learned = {name: tensor for name, tensor in network.named_parameters() if tensor.requires_grad}

    def gradient(_: Parameters, step: int) -> tuple[Tensor, Parameters]:
        loss = objective(1).loss(network)
        parts = zip(learned, torch.autograd.grad(loss, [*learned.values()]), strict=True)
        return loss.detach()[None], {name: part[None].contiguous() for name, part in parts}

    return fit(
        {name: tensor.detach()[None] for name, tensor in learned.items()},
        gradient,
        steps=steps,
        rate=rate,
        observe=lambda _, done: done in after and observe(),
    ).item()
