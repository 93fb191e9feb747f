"""Train an autoencoder on every distribution at once."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.core.runs import Run, Shard, generator
from neuropriors.replication.experiments.feedforward.lattice_data import training_points
from neuropriors.replication.experiments.feedforward.lattice_settings import INDEPENDENT
from neuropriors.replication.experiments.feedforward.source_autoencoder import Train
from neuropriors.replication.experiments.feedforward.source_autoencoder import model as autoencoder
from neuropriors.replication.experiments.feedforward.source_autoencoder.kernel import (
    loss_and_gradient,
)
from neuropriors.replication.experiments.feedforward.source_autoencoder.model import Costs, Sizes
from neuropriors.replication.training import schedules
from neuropriors.replication.training.ensemble import Gradient, autograd, fit, stack, unstack

STEPS_A_DRAW = 50  # minibatches drawn by one call, which spreads the call's overhead


def train(settings: Train, data: Arrays, shard: Shard) -> list[Run]:
    """Each run stores its parameters, and its `latents`, `error` and `loss` on its training set."""
    runs = shard.runs(data["condition"] if shard.group == "sweep" else [INDEPENDENT])
    inputs = {name: standardised(data["sources"][training_points(data, name)]) for name, _ in runs}
    sizes = Sizes(data["sources"].shape[1], settings.hidden, settings.latents)
    costs = Costs(
        settings.reconstruction_cost,
        settings.activity_cost,
        settings.negativity_cost,
        settings.weight_cost,
    )

    rngs = [generator(*run) for run in runs]
    initial = [autoencoder.initialise(sizes, settings.initial_scale, rng) for rng in rngs]
    parameters = stack(initial, shard.device)
    # One table holds every condition's inputs, and a run draws from its own condition's rows.
    ends = dict(zip(inputs, np.cumsum([len(rows) for rows in inputs.values()]), strict=True))
    spans = [range(ends[name] - len(inputs[name]), ends[name]) for name, _ in runs]
    picks = minibatches(rngs, spans, settings.batch)
    failed = fit(
        parameters,
        gradient(sizes, costs, np.concatenate(list(inputs.values())), picks, shard.device),
        steps=settings.steps,
        rate=schedules.cosine(settings.lr, settings.steps, settings.warm_up),
    )
    return [
        Run(name, seed, arrays | evaluate(arrays, sizes, costs, inputs[name]), bool(lost))
        for (name, seed), arrays, lost in zip(runs, unstack(parameters), failed, strict=True)
    ]


def standardised(sources: Array) -> Array:
    return ((sources - sources.mean(axis=0)) / sources.std(axis=0)).astype(np.float32)


def minibatches(
    rngs: Sequence[np.random.Generator], spans: Sequence[range], batch: int
) -> Iterator[Array]:
    """For each step, runs x batch row numbers, which each run draws from its own span."""
    while True:
        draws = [
            rng.integers(span.start, span.stop, (STEPS_A_DRAW, batch), dtype=np.uint32)
            for rng, span in zip(rngs, spans, strict=True)
        ]
        yield from np.stack(draws, axis=1)


def gradient(
    sizes: Sizes, costs: Costs, table: Array, picks: Iterator[Array], device: str
) -> Gradient:
    """The compiled gradient on a CPU, and autograd's on any other device."""
    if device == "cpu":
        return lambda weights, _: loss_and_gradient(weights, sizes, costs, table, next(picks))
    rows = torch.as_tensor(table, device=device)
    batches = (rows[torch.from_numpy(numbers.astype(np.int64))] for numbers in picks)
    return autograd(lambda weights, _: autoencoder.loss(weights, sizes, costs, next(batches)))


def evaluate(arrays: Arrays, sizes: Sizes, costs: Costs, inputs: Array) -> Arrays:
    parameters, sources = stack([arrays]), torch.from_numpy(inputs)[None]
    latents, reconstruction = autoencoder.autoencode(parameters, sizes, sources)
    return {
        "latents": latents[0].numpy(),
        "error": (reconstruction - sources).square().mean().numpy(),
        "loss": autoencoder.loss(parameters, sizes, costs, sources)[0].numpy(),
    }
