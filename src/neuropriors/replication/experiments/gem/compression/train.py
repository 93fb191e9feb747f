"""Train one encoding's classifiers, with one layer and with two, at each size."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from neuropriors.arrays import Arrays
from neuropriors.nn.gem.encoding import count_parameters
from neuropriors.replication.core.runs import Run, Shard, generator
from neuropriors.replication.experiments.gem import CLASSES, SIDE
from neuropriors.replication.experiments.gem.compression import Group
from neuropriors.replication.training.gem.networks import build, identities, layers, stored
from neuropriors.replication.training.gem.trainer import Samples, train_network
from neuropriors.replication.training.schedules import geometric


def train(settings: Group, data: Arrays, shard: Shard) -> Iterator[Run]:
    """A run holds its `parameters`, and its `accuracy` after each of `steps`.

    GEM's runs also hold the input genes, before and after training.
    """
    training, test = (Samples.load(data, split, shard.device) for split in ("train", "test"))
    kind, sizes = shard.group, sorted(set(settings.sizes))
    steps = sorted({min(step, settings.steps) for step in (*settings.checkpoints, settings.steps)})
    hold = settings.lr_falls_after * settings.steps
    rate = geometric(settings.lr, settings.last_lr, hold, settings.steps)
    # As in section D, the output's genes and the biases are fixed. A random basis has neither.
    learns = kind in ("direct", "random_basis")

    def train_one(depth: int, size: int, seed: int) -> Run:
        condition = f"{kind}-{depth}-{size}"
        hidden = size if kind == "direct" else settings.hidden_side**2
        shape = (SIDE**2, hidden, CLASSES) if depth == 2 else (SIDE**2, CLASSES)
        random, scores = generator(condition, seed), []
        network = build(
            shape, kind, size, random, shard.device, learn_biases=learns, learn_readout=learns
        )
        if kind == "sgem" and depth == 2:
            # Smooth weights add up coherently, and at the usual size can silence the hidden layer.
            layers(network)[0].rule.data *= settings.sgem_first_rule
        arrays = {"steps": np.array(steps), "parameters": np.array(count_parameters(network))}
        if kind == "gem":
            arrays["initial_genes"] = stored(identities(network)[0]())

        def record() -> None:
            scores.append(test.accuracy(network))

        objective = training.objective(CLASSES, random, settings.batch)
        failed = train_network(network, objective, steps[-1], rate, record, steps)
        if kind == "gem":
            arrays["genes"] = stored(identities(network)[0]())
        labels = {"kind": kind, "layers": depth, "size": size}
        return Run(condition, seed, arrays | {"accuracy": np.array(scores)}, failed, labels)

    # A direct network's size is its hidden neurons, so it has one shape with one layer.
    for depth, own_sizes in (1, [0] if kind == "direct" else sizes), (2, sizes):
        yield from (train_one(depth, *each) for each in product(own_sizes, shard.seeds))
