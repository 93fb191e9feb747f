"""Train the autoencoder that names the shard's group to restore erased pixels."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.core.runs import Run, Shard, generator
from neuropriors.replication.experiments.gem import SIDE
from neuropriors.replication.experiments.gem.denoising import Train
from neuropriors.replication.experiments.gem.denoising.data import corrupt
from neuropriors.replication.training.ensemble import unstack
from neuropriors.replication.training.gem.architecture import Architecture
from neuropriors.replication.training.gem.stack import Stack
from neuropriors.replication.training.gem.trainer import (
    Batches,
    Objective,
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


def train(settings: Train, data: Arrays, shard: Shard) -> Iterator[Run]:
    generators = [generator(shard.group, seed) for seed in shard.seeds]
    networks = Stack.initial(autoencoders(settings)[shard.group], generators, shard.device)
    objective = restoration(data, generators, settings.batch, shard.device)
    failed = train_stack(networks, objective, steps=settings.steps, rate=constant(settings.lr))

    examples = pixels(data["corrupted"][data["examples"]], shard.device)
    for index, seed in enumerate(shard.seeds):
        network = networks.only(index)
        (pictures,) = unstack(
            {
                "hidden": network.weight(0).mT,
                "output": network.weight(1).mT,
                "activity": network.layer(0)(examples),
                "restored": network.outputs(examples).sigmoid(),
            }
        )
        numbers = {
            "bce": np.array(held_out_bce(network, data["corrupted"], data["clean"])),
            "genes": np.array(network.architecture.genes),
            "parameters": np.array(network.parameter_count),
        }
        yield Run(shard.group, seed, pictures | numbers, bool(failed[index]))


def restoration(
    data: Arrays, generators: list[np.random.Generator], batch: int, device: str
) -> Objective:
    """Binary cross-entropy on minibatches that each run draws and corrupts for itself."""
    images, erased = data["train"], data["erased"].item()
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


def held_out_bce(network: Stack, corrupted: Array, clean: Array) -> float:
    """The binary cross-entropy between one run's output and the clean image, in nats a pixel."""
    inputs, targets = pixels(corrupted, network.device), pixels(clean, network.device)
    return binary_cross_entropy_with_logits(network.outputs(inputs)[0], targets).item()
