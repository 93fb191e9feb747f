"""Train classifiers of one kind, and keep each one's genome at every snapshot."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
import torch

from neuropriors.arrays import Arrays
from neuropriors.replication.core.runs import Run, Shard, generator
from neuropriors.replication.experiments.gem import CLASSES, SIDE
from neuropriors.replication.experiments.gem.training_structure import Train
from neuropriors.replication.training.gem.networks import build, identities, layers, stored, tensors
from neuropriors.replication.training.gem.trainer import Samples, train_network
from neuropriors.replication.training.schedules import constant


def train(settings: Train, data: Arrays, shard: Shard) -> Iterator[Run]:
    """A run holds its layer `sizes`, `genes` and `batches`, and every tensor at each of those."""
    training, kind = Samples.load(data, "train", shard.device), shard.group
    sizes = SIDE**2, *(side**2 for side in settings.hidden_sides), CLASSES
    batches = sorted(set(settings.snapshots))

    def train_one(initialisation: str, genes: int, seed: int) -> Run:
        condition = f"{kind}-{genes}" if genes else kind
        random, rate, snapshots = generator(condition, seed), settings.lr, []
        network = build(sizes, kind, genes, random, shard.device)
        if initialisation in ("meta-learning", "wrapper"):
            shrink(network, sizes, genes, initialisation)
            condition, rate = f"{condition}-{initialisation}", settings.small_genes_lr
        if kind == "sgem":
            # Smooth weights add up coherently, so at the usual size they start with a huge loss,
            # and the first steps can silence a whole layer for good. Q ignores this factor.
            layers(network)[0].rule.data *= settings.sgem_first_rule

        def snapshot() -> None:
            snapshots.append({name: stored(tensor) for name, tensor in tensors(network).items()})

        objective = training.objective(CLASSES, random, settings.batch)
        failed = train_network(network, objective, batches[-1], constant(rate), snapshot, batches)
        about = {"sizes": np.array(sizes), "genes": np.array(genes), "batches": np.array(batches)}
        history = {name: np.stack([each[name] for each in snapshots]) for name in snapshots[0]}
        labels = {"kind": kind, "initialisation": initialisation}
        return Run(condition, seed, about | history, failed, labels)

    counts = [0] if kind == "direct" else sorted(set(settings.genes))
    initialisations = dict.fromkeys(settings.initialisations) if kind == "gem" else [""]
    return (train_one(*each) for each in product(initialisations, counts, shard.seeds))


@torch.no_grad()
def shrink(
    network: torch.nn.Sequential, sizes: Sequence[int], genes: int, initialisation: str
) -> None:
    """Turn a GEM whose X and O are N(0, 1), as in the authors' MNIST scripts, into a smaller one.

    Both others have O ~ N(0, 1) / G. For meta-learning X has the variance 1 / (3 G), and c keeps W
    at its size. In their 2019 wrapper it has the variance 1 / sqrt(3 fan-in), and there is no c.
    """
    is_wrapper = initialisation == "wrapper"
    layers(network)[0].rule.div_(genes)
    fan_ins = sizes[0], *sizes[:-1]  # of the first layer that uses each X
    for identity, fan_in in zip(identities(network), fan_ins, strict=True):
        variance = (3 * fan_in) ** -0.5 if is_wrapper else 1 / (3 * genes)
        identity.expression.mul_(variance**0.5)
    for layer in layers(network):
        layer.scale.fill_(1 if is_wrapper else layer.scale * 3 * genes**2)
