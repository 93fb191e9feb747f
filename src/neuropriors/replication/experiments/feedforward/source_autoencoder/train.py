"""Train a group's autoencoders as one stack."""

import numpy as np
import torch

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.core.runs import Run, Shard, generator
from neuropriors.replication.experiments.feedforward import INDEPENDENT
from neuropriors.replication.experiments.feedforward.lattice_data import training_points
from neuropriors.replication.experiments.feedforward.source_autoencoder import Train
from neuropriors.replication.training import autoencoder, schedules
from neuropriors.replication.training.autoencoder import Costs, Sizes
from neuropriors.replication.training.ensemble import fit, minibatches, stack, unstack


def train(settings: Train, data: Arrays, shard: Shard) -> list[Run]:
    """Each run stores its parameters, and its `latents`, `error` and `loss` on its training set."""
    runs = shard.runs(conditions(data, shard.group))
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
    table = np.concatenate(list(inputs.values()))
    ends = np.cumsum([len(own) for own in inputs.values()])
    rows = dict(zip(inputs, np.split(np.arange(len(table), dtype=np.uint32), ends), strict=False))
    picks = minibatches(rngs, [rows[name] for name, _ in runs], settings.batch)
    failed = fit(
        parameters,
        autoencoder.gradient(sizes, costs, torch.as_tensor(table, device=shard.device), picks),
        steps=settings.steps,
        rate=schedules.cosine(settings.lr, settings.steps, settings.warm_up),
    )
    labels = {"initial_scale": settings.initial_scale}
    return [
        Run(name, seed, arrays | evaluate(arrays, sizes, costs, inputs[name]), bool(lost), labels)
        for (name, seed), arrays, lost in zip(runs, unstack(parameters), failed, strict=True)
    ]


def conditions(data: Arrays, group: str) -> list[str]:
    """A larger start gets three: independent, most correlated, and the corner nearest to that."""
    if group == "sweep":
        return data["condition"].tolist()
    if group == "unconstrained":
        return [INDEPENDENT]
    dependence, manipulation = data["multiinformation"], data["manipulation"]
    correlated = np.where(manipulation == "correlated", dependence, -np.inf).argmax()
    distance = np.abs(dependence - dependence[correlated])
    corner = np.where(manipulation == "corner", distance, np.inf).argmin()
    return [INDEPENDENT, *data["condition"][[corner, correlated]].tolist()]


def standardised(sources: Array) -> Array:
    return ((sources - sources.mean(axis=0)) / sources.std(axis=0)).astype(np.float32)


def evaluate(arrays: Arrays, sizes: Sizes, costs: Costs, inputs: Array) -> Arrays:
    parameters, sources = stack([arrays]), torch.from_numpy(inputs)[None]
    latents, reconstruction = autoencoder.autoencode(parameters, sizes, sources)
    return {
        "latents": latents[0].numpy(),
        "error": (reconstruction - sources).square().mean().numpy(),
        "loss": autoencoder.loss(parameters, sizes, costs, sources)[0].numpy(),
    }
