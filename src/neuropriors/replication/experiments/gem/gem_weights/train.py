"""Train a one-hidden-layer classifier under the encoding that names the shard's group."""

from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np

from neuropriors.arrays import Arrays
from neuropriors.replication.core.runs import Run, Shard, generator
from neuropriors.replication.experiments.gem.architecture import Architecture, Kind
from neuropriors.replication.experiments.gem.batches import classification, pixels
from neuropriors.replication.experiments.gem.gem_weights import Group
from neuropriors.replication.experiments.gem.names import CLASSES, SIDE
from neuropriors.replication.experiments.gem.stack import Stack
from neuropriors.replication.experiments.gem.training import accuracy, train_stack
from neuropriors.replication.training.schedules import cosine


def train(settings: Group, data: Arrays, shard: Shard) -> list[Run]:
    # A random basis is bound by memory: stacking it would multiply its size and save no time.
    blocks = [[seed] for seed in shard.seeds] if shard.group == "random_basis" else [[*shard.seeds]]
    return [run for seeds in blocks for run in train_together(settings, data, shard, seeds)]


def train_together(
    settings: Group, data: Arrays, shard: Shard, seeds: Sequence[int]
) -> Iterator[Run]:
    sizes = SIDE**2, settings.hidden_side**2, CLASSES
    architecture = Architecture(sizes, cast(Kind, shard.group), settings.genes)
    generators = [generator(shard.group, seed) for seed in seeds]
    networks = Stack.initial(architecture, generators, shard.device)
    inputs = pixels(data["train_images"], networks.device)
    objective = classification(inputs, data["train_labels"], CLASSES, generators, settings.batch)
    rate = cosine(settings.lr, settings.steps)
    failed = train_stack(networks, objective, steps=settings.steps, rate=rate)

    accuracies = accuracy(
        networks, pixels(data["test_images"], networks.device), data["test_labels"]
    )
    for index, weights in enumerate(networks.dense().arrays()):
        arrays = {
            "hidden": weights["0.weight"],
            "output": weights["2.weight"],
            "accuracy": np.array(accuracies[index]),
            "genes": np.array(settings.genes),
            "parameters": np.array(networks.parameter_count),
        }
        yield Run(shard.group, seeds[index], arrays, bool(failed[index]))
