"""Train a stack of direct or encoded networks on minibatches."""

from collections.abc import Callable, Collection, Iterator, Sequence

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.gem.stack import Stack
from neuropriors.replication.training.ensemble import Parameters, autograd, fit

# The networks -> each run's loss on its next minibatch
BatchLoss = Callable[[Stack], Tensor]
# (the networks, the steps done) -> whether to stop
Observer = Callable[[Stack, int], bool | None]

SAMPLES_AT_ONCE = 1000


def train_stack(
    networks: Stack,
    objective: BatchLoss,
    *,
    steps: int,
    rate: Callable[[int], float | Tensor],
    observe: Observer | None = None,
) -> Array:
    """Run Adam on the learned tensors, in place, and return which runs failed."""

    def loss(parameters: Parameters, step: int) -> Tensor:
        return objective(networks.with_tensors(parameters))

    return fit(
        {name: networks.tensors[name] for name in networks.learned},
        autograd(loss),
        steps=steps,
        rate=rate,
        observe=None if observe is None else lambda _, done: observe(networks, done),
    )


def train_with_snapshots(
    networks: Stack,
    objective: BatchLoss,
    *,
    after: Collection[int],
    rate: Callable[[int], float | Tensor],
) -> tuple[list[Arrays], Array]:
    """Train up to the last step of `after`; return each run's history and which runs failed.

    A history holds every tensor with a new first axis, the steps of `after` in rising order. So
    `Stack(architecture, history_as_tensors)` computes all of one run's snapshots together.
    """
    snapshots = [networks.arrays()] if 0 in after else []

    def observe(networks: Stack, done: int) -> None:
        if done in after:
            snapshots.append(networks.arrays())

    failed = train_stack(networks, objective, steps=max(after), rate=rate, observe=observe)
    histories = [
        {name: np.stack([snapshot[name] for snapshot in run]) for name in networks.tensors}
        for run in zip(*snapshots, strict=True)
    ]
    return histories, failed


def minibatches(generators: Sequence[Generator], samples: int, size: int) -> Iterator[Tensor]:
    """Endless indices, runs x `size`. Each run shuffles the samples anew for every pass."""
    size = min(size, samples)
    while True:
        orders = torch.from_numpy(np.stack([random.permutation(samples) for random in generators]))
        yield from orders[:, : samples - samples % size].split(size, dim=1)


def pixels(images: Tensor) -> Tensor:
    """Bytes as intensities from 0 to 1."""
    return images.float().div_(255)


def rows(table: Tensor, indices: Tensor) -> Tensor:
    """`table[indices]`, several times as fast."""
    return table.index_select(0, indices.flatten().to(table.device)).unflatten(0, indices.shape)


def cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    """Each run's mean over its samples, from runs x samples x classes and runs x samples."""
    return torch.nn.functional.cross_entropy(logits.mT, labels, reduction="none").mean(dim=1)


def classification(
    images: Array, labels: Array, generators: Sequence[Generator], batch: int, device: str = "cpu"
) -> BatchLoss:
    """Cross-entropy on minibatches of `uint8` images, which each run draws for itself."""
    inputs, targets = torch.tensor(images, device=device), torch.tensor(labels, device=device)
    batches = minibatches(generators, len(images), batch)

    def objective(networks: Stack) -> Tensor:
        chosen = next(batches)
        return cross_entropy(networks.outputs(pixels(rows(inputs, chosen))), rows(targets, chosen))

    return objective


def accuracy(networks: Stack, images: Array, labels: Array) -> Array:
    """The fraction of `uint8` images that each run classifies rightly; NaN if it has diverged."""
    if networks.architecture.kind == "random_basis":
        networks = networks.dense()
    chunks = torch.tensor(images, device=networks.device).split(SAMPLES_AT_ONCE)
    logits = torch.cat([networks.outputs(pixels(chunk)) for chunk in chunks], dim=1).cpu().numpy()
    correct = (logits.argmax(axis=-1) == labels).mean(axis=1)
    return np.where(np.isfinite(logits).all(axis=(1, 2)), correct, np.nan)
