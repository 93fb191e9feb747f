"""Train a stack of direct or encoded networks on minibatches."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Self

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.training.ensemble import autograd, find_device, fit, flushed_denormals
from neuropriors.replication.training.gem.chain import Minibatches
from neuropriors.replication.training.gem.compiled import CompiledRun
from neuropriors.replication.training.gem.stack import Stack
from neuropriors.replication.training.progress import with_progress
from neuropriors.replication.training.schedules import Schedule

SAMPLES_AT_ONCE = 1000
STEPS_AT_ONCE = 500


@dataclass(frozen=True)
class Batches:
    """Two tables with a row a sample, and the rows that are `chosen`: runs x steps x batch."""

    inputs: Tensor
    targets: Tensor  # each class's probability; if `is_binary`, each output's own
    chosen: Tensor
    is_binary: bool = False

    def of(self, run: int) -> Minibatches:
        """One run's minibatches, as the compiled steps take them."""
        return self.inputs.numpy(), self.targets.numpy(), self.chosen[run].numpy(), self.is_binary

    def losses(self, networks: Stack) -> Tensor:
        """Each run's mean cross-entropy on its first minibatch."""
        chosen = self.chosen[:, 0].to(self.inputs.device)
        logits, targets = networks.outputs(self.inputs[chosen]), self.targets[chosen]
        if self.is_binary:
            losses = functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
            return losses.mean(dim=(1, 2))
        return functional.cross_entropy(logits.mT, targets.mT, reduction="none").mean(dim=1)


# A number of steps -> the minibatches of the next steps: at least one, and at most so many
Objective = Callable[[int], Batches]


def minibatches(generators: Sequence[Generator], samples: int, size: int) -> Iterator[Tensor]:
    """Endless indices, runs x `size`. Each run shuffles the samples anew for every pass."""
    size = min(size, samples)
    while True:
        orders = torch.from_numpy(np.stack([random.permutation(samples) for random in generators]))
        yield from orders[:, : samples - samples % size].split(size, dim=1)


def pixels(images: Array, device: torch.device | str = "cpu") -> Tensor:
    """Bytes as intensities from 0 to 1."""
    return torch.from_numpy(images / np.float32(255)).to(device)


@dataclass(frozen=True)
class Samples:
    """What a classifier learns from or is scored on: a row of inputs and a label for each."""

    inputs: Tensor
    labels: Tensor

    @classmethod
    def load(cls, data: Arrays, split: str, device: str) -> Self:
        """The arrays SPLIT_images and SPLIT_labels."""
        images, labels = data[f"{split}_images"], data[f"{split}_labels"]
        return cls(pixels(images, find_device(device)), torch.tensor(labels, device=device))

    def objective(self, classes: int, generators: Sequence[Generator], batch: int) -> Objective:
        """Cross-entropy on minibatches, which each run draws for itself."""
        targets = torch.eye(classes, device=self.inputs.device)[self.labels]
        batches = minibatches(generators, len(targets), batch)
        return lambda steps: Batches(
            self.inputs, targets, torch.stack([*islice(batches, steps)], 1)
        )

    def accuracy(self, networks: Stack) -> Array:
        """The fraction of the inputs that each run classifies rightly."""
        if networks.architecture.kind == "random_basis":
            networks = networks.dense()
        logits = torch.cat([*map(networks.outputs, self.inputs.split(SAMPLES_AT_ONCE))], dim=1)
        return share_right(logits.cpu().numpy(), self.labels.cpu().numpy())


def share_right(logits: Array, labels: Array) -> Array:
    """Each run's accuracy, from its runs x samples x classes; NaN if it has diverged."""
    correct = (logits.argmax(axis=-1) == labels).mean(axis=1)
    return np.where(np.isfinite(logits).all(axis=(1, 2)), correct, np.nan)


# (the networks, the steps done) -> whether to stop
Observer = Callable[[Stack, int], bool | None]


def train_stack(
    networks: Stack,
    objective: Objective,
    *,
    steps: int,
    rate: Schedule,
    observe: Observer = lambda networks, done: False,
    after: Collection[int] = (),
) -> Array:
    """Run Adam on the learned tensors, in place, and return which runs failed.

    `observe` is called `after` each of those numbers of steps.
    """
    if networks.device.type != "cpu":
        return train_plainly(networks, objective, steps, rate, observe, after)
    # Each run takes many compiled steps at a time, during which it has the cache to itself.
    runs: list[CompiledRun] = []
    done = 0
    with flushed_denormals():
        for step in with_progress(range(steps), runs=len(networks)):
            if step < done:
                continue
            pause = min(steps, step + STEPS_AT_ONCE, *(at for at in after if at > step))
            batches = objective(pause - step)
            _, drawn, batch = batches.chosen.shape
            runs = runs or [CompiledRun(networks, run, batch) for run in range(len(networks))]
            done += drawn
            rates = np.array([rate(each) for each in range(step, done)], dtype=float)
            for run in runs:
                run.train(batches.of(run.run), rates)
                if done in after or done == steps:
                    run.store()
            if done in after and observe(networks, done):
                break
    return np.array([run.failed for run in runs])


def train_plainly(
    networks: Stack,
    objective: Objective,
    steps: int,
    rate: Schedule,
    observe: Observer,
    after: Collection[int],
) -> Array:
    """The definition, and the GPU path."""
    return fit(
        {name: networks.tensors[name] for name in networks.learned},
        autograd(lambda learned, _: objective(1).losses(networks.with_tensors(learned))),
        steps=steps,
        rate=rate,
        observe=lambda _, done: done in after and observe(networks, done),
    )
