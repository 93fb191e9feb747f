"""Train the autoencoder that names the shard's group to restore erased pixels."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.core.runs import Run, Shard, generator
from neuropriors.replication.gem.architecture import Architecture
from neuropriors.replication.gem.denoising.data import corrupt
from neuropriors.replication.gem.denoising.settings import Train
from neuropriors.replication.gem.names import SIDE
from neuropriors.replication.gem.stack import Stack
from neuropriors.replication.gem.training import (
    SAMPLES_AT_ONCE,
    BatchLoss,
    minibatches,
    pixels,
    train_stack,
)
from neuropriors.replication.training.schedules import constant


def autoencoders(settings: Train) -> dict[str, Architecture]:
    """The three networks of section C. The output's sigmoid is part of the loss."""
    sides = SIDE, settings.hidden_side, SIDE
    sizes = tuple(side**2 for side in sides)
    return {
        "direct": Architecture(sizes, "direct", activation="sigmoid"),
        "gem": Architecture(sizes, "gem", settings.gem_genes, "sigmoid"),
        "sgem": Architecture(
            sizes,
            "sgem",
            settings.sgem_genes,
            "sigmoid",
            learn_gaussians=False,
            shared_rule=False,
            grids=tuple((side, side) for side in sides),
            width=settings.width,
        ),
    }


def train(settings: Train, data: Arrays, shard: Shard) -> list[Run]:
    generators = [generator(shard.group, seed) for seed in shard.seeds]
    networks = Stack.initial(autoencoders(settings)[shard.group], generators, shard.device)
    objective = restoration(data["train"], data["erased"].item(), generators, settings.batch)
    failed = train_stack(networks, objective, steps=settings.steps, rate=constant(settings.lr))

    bce = held_out_bce(networks, data["corrupted"], data["clean"])
    hidden, logits = networks.activities(inputs_for(networks, data["corrupted"][data["examples"]]))
    runs = []
    for index, weights in enumerate(networks.dense().arrays()):
        arrays = {
            "hidden": weights["0.weight"],
            "output": weights["2.weight"],
            "activity": hidden[index].cpu().numpy(),
            "restored": logits[index].sigmoid().cpu().numpy(),
            "bce": np.array(bce[index]),
            "genes": np.array(networks.architecture.genes),
            "parameters": np.array(networks.parameter_count),
        }
        runs.append(Run(shard.group, shard.seeds[index], arrays, bool(failed[index])))
    return runs


def restoration(
    images: Array, erased: float, generators: Sequence[np.random.Generator], batch: int
) -> BatchLoss:
    """The loss on minibatches that each run draws and corrupts for itself."""
    batches = minibatches(generators, len(images), batch)

    def objective(networks: Stack) -> Tensor:
        clean = images[next(batches).numpy()]
        corrupted = [corrupt(own, erased, g) for own, g in zip(clean, generators, strict=True)]
        return mean_bce(networks, np.stack(corrupted), clean)

    return objective


def mean_bce(networks: Stack, corrupted: Array, clean: Array) -> Tensor:
    """Each run's binary cross-entropy between its output and the clean image, in nats a pixel."""
    logits = networks.outputs(inputs_for(networks, corrupted))
    targets = inputs_for(networks, clean).expand_as(logits)
    losses = torch.nn.functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
    return losses.mean(dim=(1, 2))


def held_out_bce(networks: Stack, corrupted: Array, clean: Array) -> Array:
    """`mean_bce` over a whole set, a part at a time."""
    parts = [
        slice(first, first + SAMPLES_AT_ONCE) for first in range(0, len(clean), SAMPLES_AT_ONCE)
    ]
    means = [mean_bce(networks, corrupted[part], clean[part]).tolist() for part in parts]
    return np.average(means, axis=0, weights=[len(clean[part]) for part in parts])


def inputs_for(networks: Stack, images: Array) -> Tensor:
    return pixels(torch.tensor(images, device=networks.device))
