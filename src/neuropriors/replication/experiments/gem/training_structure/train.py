"""Train classifiers of one kind, and keep each one's genome at every snapshot."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from neuropriors.arrays import Arrays
from neuropriors.replication.core.runs import Run, Shard, finished, generator
from neuropriors.replication.experiments.gem import CLASSES, SIDE
from neuropriors.replication.experiments.gem.training_structure import Train
from neuropriors.replication.training.gem.architecture import Architecture
from neuropriors.replication.training.gem.stack import Stack, identity_name
from neuropriors.replication.training.gem.trainer import Samples, train_stack
from neuropriors.replication.training.schedules import constant


def train(settings: Train, data: Arrays, shard: Shard) -> Iterator[Run]:
    """A run holds its layer `sizes`, `genes` and `batches`, and every tensor at each of those."""
    training = Samples.load(data, "train", shard.device)
    counts = [0] if shard.group == "direct" else sorted(set(settings.genes))
    initialisations = dict.fromkeys(settings.initialisations) if shard.group == "gem" else [""]
    for initialisation, genes in product(initialisations, counts):
        yield from train_condition(initialisation, genes, settings, training, shard)


def train_condition(
    initialisation: str, genes: int, settings: Train, training: Samples, shard: Shard
) -> list[Run]:
    sizes = SIDE**2, *(side**2 for side in settings.hidden_sides), CLASSES
    condition = f"{shard.group}-{genes}" if genes else shard.group
    randoms = [generator(condition, seed) for seed in shard.seeds]
    architecture = Architecture(sizes, shard.group, genes)
    networks, rate = Stack.initial(architecture, randoms, shard.device), settings.lr
    if initialisation in ("meta-learning", "wrapper"):
        shrink(networks, initialisation)
        condition, rate = f"{condition}-{initialisation}", settings.small_genes_lr
    if shard.group == "sgem":
        # Smooth weights add up coherently, so at the usual size they start with a huge loss, and
        # the first steps can silence a whole layer for good. Q ignores this factor.
        networks.tensors["0.rule"] *= settings.sgem_first_rule
    batches, snapshots = sorted(set(settings.snapshots)), []
    failed = train_stack(
        networks,
        training.objective(CLASSES, randoms, settings.batch),
        steps=batches[-1],
        rate=constant(rate),
        observe=lambda networks, done: snapshots.append(networks.arrays()),
        after=batches,
    )
    about = {"sizes": np.array(sizes), "genes": np.array(genes), "batches": np.array(batches)}
    histories = (
        about | {name: np.stack([snapshot[name] for snapshot in run]) for name in networks.tensors}
        for run in zip(*snapshots, strict=True)
    )
    labels = {condition: {"kind": shard.group, "initialisation": initialisation}}
    return finished(shard.runs([condition]), histories, failed, labels)


def shrink(networks: Stack, initialisation: str) -> None:
    """Turn a GEM whose X and O are N(0, 1), as in the authors' MNIST scripts, into a smaller one.

    Both others have O ~ N(0, 1) / G. For meta-learning X has the variance 1 / (3 G), and c keeps W
    at its size. In their 2019 wrapper it has the variance 1 / sqrt(3 fan-in), and there is no c.
    """
    sizes, genes = networks.architecture.sizes, networks.architecture.genes
    is_wrapper = initialisation == "wrapper"
    networks.tensors["0.rule"] /= genes
    for neurons, fan_in in enumerate([sizes[0], *sizes[:-1]]):  # of the first layer that uses X
        variance = (3 * fan_in) ** -0.5 if is_wrapper else 1 / (3 * genes)
        networks.tensors[f"{identity_name(neurons)}.expression"] *= variance**0.5
    for layer in range(networks.architecture.depth):
        scale = networks.tensors[f"{2 * layer}.scale"]
        scale[:] = 1 if is_wrapper else scale * 3 * genes**2
