"""Train a stack of direct or encoded networks on minibatches."""

from collections.abc import Callable, Collection, Iterable

import numpy as np
import torch
from torch import Tensor

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.experiments.gem.batches import Objective
from neuropriors.replication.experiments.gem.compiled import CompiledRun
from neuropriors.replication.experiments.gem.stack import Stack
from neuropriors.replication.training.ensemble import Parameters, autograd, fit, flushed_denormals
from neuropriors.replication.training.progress import with_progress
from neuropriors.replication.training.schedules import Schedule

# (the networks, the steps done) -> whether to stop
Observer = Callable[[Stack, int], bool | None]

SAMPLES_AT_ONCE = 1000
STEPS_AT_ONCE = 500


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
    train = train_compiled if networks.device.type == "cpu" else train_plainly
    return train(networks, objective, steps, rate, observe, after)


def train_plainly(
    networks: Stack,
    objective: Objective,
    steps: int,
    rate: Schedule,
    observe: Observer,
    after: Collection[int],
) -> Array:
    """The definition, and the GPU path."""

    def loss(parameters: Parameters, step: int) -> Tensor:
        return objective(1).losses(networks.with_tensors(parameters))

    return fit(
        {name: networks.tensors[name] for name in networks.learned},
        autograd(loss),
        steps=steps,
        rate=rate,
        observe=lambda _, done: done in after and observe(networks, done),
    )


def train_compiled(
    networks: Stack,
    objective: Objective,
    steps: int,
    rate: Schedule,
    observe: Observer,
    after: Collection[int],
) -> Array:
    """Each run takes many steps at a time, during which it has the cache to itself."""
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
                run.train(batches, rates)
                if done in after or done == steps:
                    run.store()
            if done in after and observe(networks, done):
                break
    return np.array([run.failed for run in runs])


def train_with_snapshots(
    networks: Stack, objective: Objective, *, after: Collection[int], rate: Schedule
) -> tuple[list[Arrays], Array]:
    """Train up to the last step of `after`; return each run's history and which runs failed.

    A history holds every tensor with a new first axis, the steps of `after` in rising order. So
    `Stack(architecture, history_as_tensors)` computes all of one run's snapshots together.
    """
    snapshots = [networks.arrays()] if 0 in after else []

    def observe(networks: Stack, done: int) -> None:
        snapshots.append(networks.arrays())

    failed = train_stack(
        networks, objective, steps=max(after), rate=rate, observe=observe, after=after
    )
    histories = [
        {name: np.stack([snapshot[name] for snapshot in run]) for name in networks.tensors}
        for run in zip(*snapshots, strict=True)
    ]
    return histories, failed


def accuracy(networks: Stack, inputs: Tensor, labels: Array) -> Array:
    """The fraction of the inputs that each run classifies rightly; NaN if it has diverged."""
    if networks.architecture.kind == "random_basis":
        networks = networks.dense()
    parts: Iterable[Tensor] = inputs.split(max(SAMPLES_AT_ONCE // len(networks), 100))
    for layer in range(networks.architecture.depth):
        parts = map(networks.layer(layer), parts)
    logits = torch.cat([*parts], dim=1).cpu().numpy()
    correct = (logits.argmax(axis=-1) == labels).mean(axis=1)
    return np.where(np.isfinite(logits).all(axis=(1, 2)), correct, np.nan)
