"""Train a one-hidden-layer classifier under the encoding that names the shard's group."""

from typing import cast

import numpy as np

from neuropriors.arrays import Arrays
from neuropriors.replication.core.runs import Run, Shard, generator
from neuropriors.replication.experiments.gem import CLASSES, SIDE
from neuropriors.replication.experiments.gem.gem_weights import Group
from neuropriors.replication.training.gem.architecture import Architecture, Kind
from neuropriors.replication.training.gem.stack import Stack
from neuropriors.replication.training.gem.trainer import Samples, train_stack
from neuropriors.replication.training.schedules import cosine


def train(settings: Group, data: Arrays, shard: Shard) -> list[Run]:
    return [train_one(settings, data, shard, seed) for seed in shard.seeds]


def train_one(settings: Group, data: Arrays, shard: Shard, seed: int) -> Run:
    """Each run trains alone, since a random basis is too large to hold several."""
    sizes, random = (SIDE**2, settings.hidden_side**2, CLASSES), generator(shard.group, seed)
    architecture = Architecture(sizes, cast(Kind, shard.group), settings.genes)
    network = Stack.initial(architecture, [random], shard.device)
    training, test = (Samples.load(data, split, network.device) for split in ("train", "test"))
    objective = training.objective(CLASSES, [random], settings.batch)
    rate = cosine(settings.lr, settings.steps)
    (failed,) = train_stack(network, objective, steps=settings.steps, rate=rate)
    (weights,) = network.dense().arrays()
    arrays = {
        "hidden": weights["0.weight"],
        "output": weights["2.weight"],
        "accuracy": test.accuracy(network).squeeze(),
        "genes": np.array(settings.genes),
        "parameters": np.array(network.parameter_count),
    }
    return Run(shard.group, seed, arrays, bool(failed))
