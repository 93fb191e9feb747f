"""Train classifiers of one kind, and keep each one's genome at every snapshot."""

from typing import cast

import numpy as np

from neuropriors.arrays import Arrays
from neuropriors.replication.core.runs import Run, Shard, generator
from neuropriors.replication.experiments.gem.architecture import Architecture, Kind
from neuropriors.replication.experiments.gem.batches import classification, pixels
from neuropriors.replication.experiments.gem.names import CLASSES, SIDE
from neuropriors.replication.experiments.gem.stack import Stack
from neuropriors.replication.experiments.gem.training import train_with_snapshots
from neuropriors.replication.experiments.gem.training_structure import Train
from neuropriors.replication.training.ensemble import find_device
from neuropriors.replication.training.schedules import constant


def train(settings: Train, data: Arrays, shard: Shard) -> list[Run]:
    """A run holds its layer `sizes`, `genes` and `batches`, and every tensor at each of those."""
    sizes = SIDE**2, *(side**2 for side in settings.hidden_sides), CLASSES
    batches = sorted(set(settings.snapshots))
    inputs = pixels(data["train_images"], find_device(shard.device))
    runs = []
    for genes in [0] if shard.group == "direct" else sorted(set(settings.genes)):
        condition = f"{shard.group}-{genes}" if genes else shard.group
        randoms = [generator(condition, seed) for seed in shard.seeds]
        architecture = Architecture(sizes, cast(Kind, shard.group), genes)
        networks = Stack.initial(architecture, randoms, shard.device)
        if shard.group == "sgem":
            # Smooth weights add up coherently, so at the usual size they start with a huge loss,
            # and the first steps can silence a whole layer for good. Q ignores this factor.
            networks.tensors["0.rule"] *= settings.sgem_first_rule
        histories, failed = train_with_snapshots(
            networks,
            classification(inputs, data["train_labels"], CLASSES, randoms, settings.batch),
            after=batches,
            rate=constant(settings.lr),
        )
        about = {"sizes": np.array(sizes), "genes": np.array(genes), "batches": np.array(batches)}
        runs += [
            Run(condition, seed, history | about, bool(lost), {"kind": shard.group})
            for seed, history, lost in zip(shard.seeds, histories, failed, strict=True)
        ]
    return runs
