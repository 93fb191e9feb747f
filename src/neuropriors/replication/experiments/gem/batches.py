"""Minibatches of samples, and the plain definition of the loss on them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from neuropriors.arrays import Array
from neuropriors.replication.experiments.gem.stack import Stack


@dataclass(frozen=True)
class Batches:
    """Two tables with a row a sample, and the rows that are `chosen`: runs x steps x batch."""

    inputs: Tensor
    targets: Tensor  # each class's probability; if `is_binary`, each output's own
    chosen: Tensor
    is_binary: bool = False

    def losses(self, networks: Stack, step: int = 0) -> Tensor:
        """Each run's mean cross-entropy on one minibatch."""
        chosen = self.chosen[:, step].to(self.inputs.device)
        logits, targets = networks.outputs(self.inputs[chosen]), self.targets[chosen]
        if self.is_binary:
            return binary_cross_entropy(logits, targets)
        return functional.cross_entropy(logits.mT, targets.mT, reduction="none").mean(dim=1)


# A number of steps -> the minibatches of the next steps: at least one, and at most so many
Objective = Callable[[int], Batches]


def binary_cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    """Each run's mean over its samples and outputs."""
    losses = functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
    return losses.mean(dim=(1, 2))


def minibatches(generators: Sequence[Generator], samples: int, size: int) -> Iterator[Tensor]:
    """Endless indices, runs x `size`. Each run shuffles the samples anew for every pass."""
    size = min(size, samples)
    while True:
        orders = torch.from_numpy(np.stack([random.permutation(samples) for random in generators]))
        yield from orders[:, : samples - samples % size].split(size, dim=1)


def pixels(images: Array, device: torch.device | str = "cpu") -> Tensor:
    """Bytes as intensities from 0 to 1."""
    return torch.from_numpy(images / np.float32(255)).to(device)


def classification(
    inputs: Tensor,
    labels: Array | Tensor,
    classes: int,
    generators: Sequence[Generator],
    batch: int,
) -> Objective:
    """Cross-entropy on minibatches, which each run draws for itself."""
    targets = torch.eye(classes, device=inputs.device)[labels]
    batches = minibatches(generators, len(inputs), batch)
    return lambda steps: Batches(inputs, targets, torch.stack([*islice(batches, steps)], dim=1))
