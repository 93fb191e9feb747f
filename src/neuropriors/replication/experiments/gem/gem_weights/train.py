"""Train a one-hidden-layer classifier under the encoding that names the shard's group."""

from collections.abc import Iterator

import numpy as np

from neuropriors.arrays import Arrays
from neuropriors.nn.gem.encoding import count_parameters
from neuropriors.replication.core.runs import Run, Shard, generator
from neuropriors.replication.experiments.gem import CLASSES, SIDE
from neuropriors.replication.experiments.gem.gem_weights import Group
from neuropriors.replication.training.gem.networks import build, layers, stored
from neuropriors.replication.training.gem.trainer import Samples, train_network
from neuropriors.replication.training.schedules import cosine


def train(settings: Group, data: Arrays, shard: Shard) -> Iterator[Run]:
    training, test = (Samples.load(data, split, shard.device) for split in ("train", "test"))
    sizes, rate = (SIDE**2, settings.hidden_side**2, CLASSES), cosine(settings.lr, settings.steps)
    for seed in shard.seeds:
        random = generator(shard.group, seed)
        network = build(sizes, shard.group, settings.genes, random, shard.device)
        objective = training.objective(CLASSES, random, settings.batch)
        failed = train_network(network, objective, settings.steps, rate)
        hidden, output = (stored(layer.weight) for layer in layers(network))
        arrays = {
            "hidden": hidden,
            "output": output,
            "accuracy": np.array(test.accuracy(network)),
            "genes": np.array(settings.genes),
            "parameters": np.array(count_parameters(network)),
        }
        yield Run(shard.group, seed, arrays, failed)
