"""Train a one-hidden-layer classifier under the encoding that names the shard's group."""

from collections.abc import Iterator

import numpy as np

from neuropriors.arrays import Arrays
from neuropriors.replication.core.runs import Run, Shard, generator
from neuropriors.replication.experiments.gem import CLASSES, SIDE
from neuropriors.replication.experiments.gem.gem_weights import Group
from neuropriors.replication.training.gem.architecture import Architecture
from neuropriors.replication.training.gem.stack import Stack
from neuropriors.replication.training.gem.trainer import Samples, train_stack
from neuropriors.replication.training.schedules import cosine


def train(settings: Group, data: Arrays, shard: Shard) -> Iterator[Run]:
    """Each run trains alone, since a random basis is too large to hold several."""
    training, test = (Samples.load(data, split, shard.device) for split in ("train", "test"))
    sizes = SIDE**2, settings.hidden_side**2, CLASSES
    architecture = Architecture(sizes, shard.group, settings.genes)
    rate = cosine(settings.lr, settings.steps)
    for seed in shard.seeds:
        randoms = [generator(shard.group, seed)]
        network = Stack.initial(architecture, randoms, shard.device)
        objective = training.objective(CLASSES, randoms, settings.batch)
        (failed,) = train_stack(network, objective, steps=settings.steps, rate=rate)
        (weights,) = network.dense().arrays()
        arrays = {
            "hidden": weights["0.weight"],
            "output": weights["2.weight"],
            "accuracy": test.accuracy(network).squeeze(),
            "genes": np.array(settings.genes),
            "parameters": np.array(network.parameter_count),
        }
        yield Run(shard.group, seed, arrays, bool(failed))
