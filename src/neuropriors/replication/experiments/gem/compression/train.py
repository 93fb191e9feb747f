"""Train one encoding's classifiers, with one layer and with two, at each size."""

from collections.abc import Mapping, Sequence
from typing import cast

import numpy as np
from torch import Tensor

from neuropriors.arrays import Arrays
from neuropriors.replication.core.runs import Run, Shard, finished, generator
from neuropriors.replication.experiments.gem import CLASSES, SIDE
from neuropriors.replication.experiments.gem.compression import Group
from neuropriors.replication.training.ensemble import find_device
from neuropriors.replication.training.gem.architecture import Architecture, Kind
from neuropriors.replication.training.gem.stack import Stack
from neuropriors.replication.training.gem.trainer import (
    accuracy,
    classification,
    pixels,
    train_stack,
)
from neuropriors.replication.training.schedules import geometric


def train(settings: Group, data: Arrays, shard: Shard) -> list[Run]:
    """A run holds its `parameters`, and its `accuracy` after each of `steps`.

    GEM's runs also hold the input genes, before and after training.
    """
    device = find_device(shard.device)
    inputs = {split: pixels(data[f"{split}_images"], device) for split in ("train", "test")}
    # Each run has a random basis of its own, and only one is held in memory at a time.
    blocks = [[seed] for seed in shard.seeds] if shard.group == "random_basis" else [shard.seeds]
    return [
        run
        for condition, architecture in architectures(cast(Kind, shard.group), settings).items()
        for seeds in blocks
        for run in train_condition(condition, architecture, seeds, settings, data, inputs)
    ]


def architectures(kind: Kind, settings: Group) -> dict[str, Architecture]:
    """The conditions, named KIND-LAYERS-SIZE."""
    sizes = sorted(set(settings.sizes))
    if kind == "direct":
        return {"direct-1-0": Architecture((SIDE**2, CLASSES), kind)} | {
            f"direct-2-{hidden}": Architecture((SIDE**2, hidden, CLASSES), kind) for hidden in sizes
        }
    shapes = {1: (SIDE**2, CLASSES), 2: (SIDE**2, settings.hidden_side**2, CLASSES)}
    # As in section D, the output's genes and the biases are fixed. A random basis has neither.
    learned = kind == "random_basis"
    return {
        f"{kind}-{layers}-{genes}": Architecture(
            shape, kind, genes, learn_biases=learned, learn_readout=learned
        )
        for layers, shape in shapes.items()
        for genes in sizes
    }


def train_condition(
    condition: str,
    architecture: Architecture,
    seeds: Sequence[int],
    settings: Group,
    data: Arrays,
    inputs: Mapping[str, Tensor],
) -> list[Run]:
    randoms = [generator(condition, seed) for seed in seeds]
    networks = Stack.initial(architecture, randoms, str(inputs["train"].device))
    if architecture.kind == "sgem" and architecture.depth > 1:
        # Smooth weights add up coherently, and at the usual size can silence the hidden layer.
        networks.tensors["0.rule"] *= settings.sgem_first_rule
    steps = sorted({min(step, settings.steps) for step in (*settings.checkpoints, settings.steps)})
    scores = []

    def test(networks: Stack, done: int) -> None:
        scores.append(accuracy(networks, inputs["test"], data["test_labels"]))

    def input_genes(name: str) -> Arrays:
        return (
            {name: networks.identity(0).cpu().numpy().copy()} if architecture.kind == "gem" else {}
        )

    before = input_genes("initial_genes")
    hold = settings.lr_falls_after * settings.steps
    failed = train_stack(
        networks,
        classification(inputs["train"], data["train_labels"], CLASSES, randoms, settings.batch),
        steps=settings.steps,
        rate=geometric(settings.lr, settings.last_lr, hold, settings.steps),
        observe=test,
        after=steps,
    )
    each = before | input_genes("genes") | {"accuracy": np.transpose(scores)}
    common = {"steps": np.array(steps), "parameters": np.array(networks.parameter_count)}
    size = sum(architecture.sizes[1:-1]) if architecture.kind == "direct" else architecture.genes
    labels = {"kind": architecture.kind, "layers": architecture.depth, "size": size}
    kept = (common | {name: each[name][i] for name in each} for i in range(len(seeds)))
    return finished(((condition, seed) for seed in seeds), kept, failed, {condition: labels})
