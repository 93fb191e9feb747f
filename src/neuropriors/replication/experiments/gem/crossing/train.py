"""Train what-where on the full grid, with the weights generated in each of four ways."""

import torch
from torch import Tensor

from neuropriors.replication.core.runs import Run, Shard, finished, generator
from neuropriors.replication.experiments.gem.crossing import Train
from neuropriors.replication.experiments.shared import what_where_task as task
from neuropriors.replication.training import perceptron, schedules
from neuropriors.replication.training.ensemble import Parameters, autograd, fit, unstack
from neuropriors.replication.training.gem.architecture import Architecture
from neuropriors.replication.training.gem.stack import Stack


def train(settings: Train, shard: Shard) -> list[Run]:
    """A run holds its dense weights, its `activity` for every stimulus, `error` and `energy`."""
    sizes = task.images().shape[1], settings.hidden_side**2, task.sources().shape[1]
    architectures = [
        Architecture(sizes, "direct"),
        Architecture(sizes, "random_basis", settings.genes.random_basis),
        Architecture(sizes, "gem", settings.genes.gem),
        Architecture(sizes, "sgem", settings.genes.sgem),
    ]
    return [run for each in architectures for run in train_pairs(each, settings, shard)]


def train_pairs(architecture: Architecture, settings: Train, shard: Shard) -> list[Run]:
    """Each seed's network twice from the same start: paying for its energy, and not."""
    labels = {
        f"{architecture.kind}-{name}": {"kind": architecture.kind, "constrained": constrained}
        for name, constrained in {"constrained": True, "free": False}.items()
    }
    runs = shard.runs(labels)
    randoms = [generator(architecture.kind, seed) for _, seed in runs]
    networks = Stack.initial(architecture, randoms, shard.device)
    # Reading its random basis is most of a run's time, and both runs of a pair have the same.
    bases = {name: t for name, t in networks.tensors.items() if name.endswith("_basis")}
    networks = networks.with_tensors({name: t[: len(shard.seeds)] for name, t in bases.items()})
    like = networks.bias(0).new_tensor
    images, sources = like(task.images()), like(task.sources())
    uniform = like(1 / len(images))
    pays = like([labels[name]["constrained"] for name, _ in runs])
    cost = settings.cost(settings.steps)

    def loss(genome: Parameters, step: int) -> Tensor:
        weights = generated(networks.with_tensors(genome))
        error, energy = perceptron.error_and_energy(weights, images, sources, uniform)
        return error + pays * cost(step) * energy

    failed = fit(
        {name: networks.tensors[name] for name in networks.learned},
        autograd(loss),
        steps=settings.steps,
        rate=schedules.cosine(settings.lr, settings.steps),
    )

    results = perceptron.outcome(generated(networks), images, sources, uniform)
    results["parameters"] = torch.full((len(runs),), networks.parameter_count)
    return finished(runs, unstack(results), failed, labels)


def generated(networks: Stack) -> Parameters:
    """The synapses that the genomes build. Energy is paid on these, not on the genes."""
    return {
        "w_in": networks.weight(0).mT,
        "b_in": networks.bias(0),
        "w_out": networks.weight(1).mT,
        "b_out": networks.bias(1),
    }
