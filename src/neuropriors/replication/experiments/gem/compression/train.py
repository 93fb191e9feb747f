"""Train one encoding's classifiers, with one layer and with two, at each size."""

from collections.abc import Iterator

import numpy as np

from neuropriors.arrays import Arrays
from neuropriors.replication.core.runs import Run, Shard, generator
from neuropriors.replication.experiments.gem import CLASSES, SIDE
from neuropriors.replication.experiments.gem.compression import Group
from neuropriors.replication.training.gem.architecture import Architecture
from neuropriors.replication.training.gem.stack import Stack
from neuropriors.replication.training.gem.trainer import Samples, train_stack
from neuropriors.replication.training.schedules import geometric


def train(settings: Group, data: Arrays, shard: Shard) -> Iterator[Run]:
    """A run holds its `parameters`, and its `accuracy` after each of `steps`.

    GEM's runs also hold the input genes, before and after training.
    """
    training, test = (Samples.load(data, split, shard.device) for split in ("train", "test"))
    each = architectures(shard.group, settings)
    for condition, seed in shard.runs(each):
        yield train_one(condition, each[condition], seed, settings, training, test)


def architectures(kind: str, settings: Group) -> dict[str, Architecture]:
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


def train_one(
    name: str,
    architecture: Architecture,
    seed: int,
    settings: Group,
    training: Samples,
    test: Samples,
) -> Run:
    """Each run trains alone, since a random basis is too large to hold several."""
    random, kind = generator(name, seed), architecture.kind
    network = Stack.initial(architecture, [random], str(training.inputs.device))
    if kind == "sgem" and architecture.depth > 1:
        # Smooth weights add up coherently, and at the usual size can silence the hidden layer.
        network.tensors["0.rule"] *= settings.sgem_first_rule
    steps = sorted({min(step, settings.steps) for step in (*settings.checkpoints, settings.steps)})
    arrays = {"steps": np.array(steps), "parameters": np.array(network.parameter_count)}
    if kind == "gem":
        arrays["initial_genes"] = network.identity(0)[0].cpu().numpy().copy()
    hold, scores = settings.lr_falls_after * settings.steps, []
    (failed,) = train_stack(
        network,
        training.objective(CLASSES, [random], settings.batch),
        steps=settings.steps,
        rate=geometric(settings.lr, settings.last_lr, hold, settings.steps),
        observe=lambda now, _: scores.append(test.accuracy(now)),
        after=steps,
    )
    if kind == "gem":
        arrays["genes"] = network.identity(0)[0].cpu().numpy()
    size = sum(architecture.sizes[1:-1]) if kind == "direct" else architecture.genes
    labels = {"kind": kind, "layers": architecture.depth, "size": size}
    return Run(name, seed, arrays | {"accuracy": np.concatenate(scores)}, bool(failed), labels)
