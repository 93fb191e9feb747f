"""Train the autoencoder that names the shard's group to restore erased pixels."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from numpy.random import Generator
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits

from neuropriors.arrays import Arrays
from neuropriors.nn.gem.encoding import count_parameters
from neuropriors.replication.core.runs import Run, Shard, generator
from neuropriors.replication.experiments.gem import SIDE
from neuropriors.replication.experiments.gem.denoising import Train
from neuropriors.replication.experiments.gem.denoising.data import corrupt
from neuropriors.replication.training.gem.networks import build, layers, stored
from neuropriors.replication.training.gem.trainer import (
    Batches,
    Objective,
    pixels,
    shuffled_batches,
    train_network,
)
from neuropriors.replication.training.schedules import constant

STEPS_DRAWN_AT_ONCE = 4  # every step has images of its own, which should stay in the cache


def autoencoder(kind: str, settings: Train, random: Generator, device: str) -> nn.Sequential:
    """One of the three networks of section C. The output's sigmoid is part of the loss."""
    sides = SIDE, settings.hidden_side, SIDE
    sigmoids = partial(build, [side**2 for side in sides], kind, activation=nn.Sigmoid)
    if kind != "sgem":
        return sigmoids(settings.gem_genes, random, device)
    grids = [(side, side) for side in sides]
    gaussians: Any = {"grids": grids, "width": settings.width, "learn_gaussians": False}
    return sigmoids(settings.sgem_genes, random, device, shared_rule=False, **gaussians)


def train(settings: Train, data: Arrays, shard: Shard) -> Iterator[Run]:
    corrupted, clean = (pixels(data[name], shard.device) for name in ("corrupted", "clean"))
    examples = corrupted[data["examples"]]
    for seed in shard.seeds:
        random = generator(shard.group, seed)
        network = autoencoder(shard.group, settings, random, shard.device)
        objective = restoration(data, random, settings.batch, shard.device)
        failed = train_network(network, objective, settings.steps, constant(settings.lr))
        hidden, output = layers(network)
        arrays = {
            "hidden": stored(hidden.weight),
            "output": stored(output.weight),
            "activity": stored(network[:2](examples)),
            "restored": stored(network(examples).sigmoid()),
            "bce": np.array(binary_cross_entropy_with_logits(network(corrupted), clean).item()),
            "genes": np.array(len(getattr(hidden, "rule", ()))),
            "parameters": np.array(count_parameters(network)),
        }
        yield Run(shard.group, seed, arrays, failed)


def restoration(data: Arrays, random: Generator, batch: int, device: str) -> Objective:
    """Binary cross-entropy on minibatches that are corrupted afresh."""
    images, erased = data["train"], data["erased"].item()
    clean = (images[chosen] for chosen in shuffled_batches(random, len(images), batch))
    pairs = ((corrupt(own, erased, random), own) for own in clean)

    def objective(steps: int) -> Batches:
        drawn = [*islice(pairs, min(steps, STEPS_DRAWN_AT_ONCE))]
        inputs, targets = (pixels(np.vstack(part), device) for part in zip(*drawn, strict=True))
        rows = np.arange(len(inputs)).reshape(len(drawn), -1)
        return Batches(inputs, targets, rows, is_binary=True)

    return objective
