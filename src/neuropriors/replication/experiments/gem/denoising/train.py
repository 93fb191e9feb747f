"""Train the autoencoder that names the shard's group to restore erased pixels."""

from collections.abc import Sequence
from itertools import islice

import numpy as np
import torch

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.core.runs import Run, Shard, generator
from neuropriors.replication.experiments.gem import SIDE
from neuropriors.replication.experiments.gem.denoising import Train
from neuropriors.replication.experiments.gem.denoising.data import corrupt
from neuropriors.replication.training.gem.architecture import Architecture
from neuropriors.replication.training.gem.stack import Stack
from neuropriors.replication.training.gem.trainer import (
    SAMPLES_AT_ONCE,
    Batches,
    Objective,
    binary_cross_entropy,
    minibatches,
    pixels,
    train_stack,
)
from neuropriors.replication.training.schedules import constant

STEPS_DRAWN_AT_ONCE = 2  # every step has images of its own, which should stay in the cache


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
    objective = restoration(
        data["train"], data["erased"].item(), generators, settings.batch, networks.device
    )
    failed = train_stack(networks, objective, steps=settings.steps, rate=constant(settings.lr))

    bce = held_out_bce(networks, data["corrupted"], data["clean"])
    hidden, logits = networks.activities(
        pixels(data["corrupted"][data["examples"]], networks.device)
    )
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
    images: Array,
    erased: float,
    generators: Sequence[np.random.Generator],
    batch: int,
    device: torch.device,
) -> Objective:
    """Binary cross-entropy on minibatches that each run draws and corrupts for itself."""
    batches = minibatches(generators, len(images), batch)

    def objective(steps: int) -> Batches:
        clean, corrupted = [], []
        for chosen in islice(batches, min(steps, STEPS_DRAWN_AT_ONCE)):
            for own, random in zip(images[chosen.numpy()], generators, strict=True):
                clean.append(own)
                corrupted.append(corrupt(own, erased, random))
        inputs, targets = (pixels(np.concatenate(part), device) for part in (corrupted, clean))
        rows = torch.arange(len(inputs)).view(-1, *chosen.shape).transpose(0, 1).contiguous()
        return Batches(inputs, targets, rows, is_binary=True)

    return objective


def held_out_bce(networks: Stack, corrupted: Array, clean: Array) -> Array:
    """Each run's binary cross-entropy between its output and the clean image, in nats a pixel."""
    inputs, targets = (
        pixels(images, networks.device).split(SAMPLES_AT_ONCE) for images in (corrupted, clean)
    )
    means = [
        binary_cross_entropy(networks.outputs(shown), wanted.expand(len(networks), -1, -1)).tolist()
        for shown, wanted in zip(inputs, targets, strict=True)
    ]
    return np.average(means, axis=0, weights=[len(part) for part in inputs])
