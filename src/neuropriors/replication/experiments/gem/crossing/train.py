"""Train what-where on the full grid, with the weights generated in each of four ways."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from neuropriors.nn.gem.encoding import count_parameters
from neuropriors.replication.core.runs import Run, Shard, finished, generator
from neuropriors.replication.experiments.gem.crossing import Train
from neuropriors.replication.experiments.shared import what_where_task as task
from neuropriors.replication.training import perceptron, schedules
from neuropriors.replication.training.ensemble import Parameters, autograd, fit, unstack
from neuropriors.replication.training.gem import stacked
from neuropriors.replication.training.gem.networks import build, tensors


def train(settings: Train, shard: Shard) -> Iterator[Run]:
    """A run holds its dense weights, its `activity` for every stimulus, `error` and `energy`."""
    for kind in "direct", "random_basis", "gem", "sgem":
        yield from train_pairs(kind, getattr(settings.genes, kind, 0), settings, shard)


def train_pairs(kind: str, genes: int, settings: Train, shard: Shard) -> list[Run]:
    """Each seed's network twice from the same start: paying for its energy, and not."""
    labels = {
        f"{kind}-{name}": {"kind": kind, "constrained": constrained}
        for name, constrained in {"constrained": True, "free": False}.items()
    }
    runs = shard.runs(labels)
    sizes = task.images().shape[1], settings.hidden_side**2, task.sources().shape[1]
    networks = [
        build(sizes, kind, genes, generator(kind, seed), shard.device) for seed in shard.seeds
    ]
    learned, fixed = Parameters(), Parameters()
    for name, tensor in tensors(networks[0]).items():
        # Reading its random basis is most of a run's time, and both runs of a pair have the same.
        each = [tensors(network)[name].detach() for network in networks]
        stack = torch.stack(each if name.endswith("_basis") else each * len(labels))
        (learned if tensor.requires_grad else fixed)[name] = stack
    like = partial(torch.tensor, dtype=torch.float32, device=shard.device)
    images, sources = like(task.images()), like(task.sources())
    uniform = like(1 / len(images))
    pays = like([labels[name]["constrained"] for name, _ in runs])
    cost = settings.cost(settings.steps)

    def outcome(genome: Parameters) -> Parameters:
        return perceptron.outcome(generated(fixed | genome, sizes), images, sources, uniform)

    def loss(genome: Parameters, step: int) -> Tensor:
        found = outcome(genome)
        return found["error"] + pays * cost(step) * found["energy"]

    rate = schedules.cosine(settings.lr, settings.steps)
    failed = fit(learned, autograd(loss), steps=settings.steps, rate=rate)

    counts = torch.full((len(runs),), count_parameters(networks[0]))
    results = outcome(learned) | {"parameters": counts}
    return finished(runs, unstack(results), failed, labels)


def generated(stack: Parameters, sizes: tuple[int, ...]) -> Parameters:
    """The synapses that the genomes build. Energy is paid on these, not on the genes."""
    if (coefficients := stack.get("0.coefficients")) is not None:
        bases = {name: basis for name, basis in stack.items() if name.endswith("_basis")}
        stack = {name.removesuffix("_basis"): mixed(coefficients, b) for name, b in bases.items()}
    w_in, w_out = stacked.weights(stack, sizes)
    return {"w_in": w_in.mT, "b_in": stack["0.bias"], "w_out": w_out.mT, "b_out": stack["2.bias"]}


def mixed(coefficients: Tensor, bases: Tensor) -> Tensor:
    """Σ_k a_k B_k for each run."""
    by_seed = coefficients.unflatten(0, (-1, len(bases))).transpose(0, 1)
    multiply = RowProduct.apply if bases.is_cpu else torch.matmul
    return multiply(by_seed, bases.flatten(2)).transpose(0, 1).reshape(-1, *bases.shape[2:])


class RowProduct(torch.autograd.Function):
    """rows @ fixed, a row at a time. For two rows, PyTorch spends most of its time on packing."""

    @staticmethod
    def forward(context: Any, rows: Tensor, fixed: Tensor) -> Tensor:
        context.fixed = fixed.numpy()[:, None]
        return torch.from_numpy(np.vecmat(rows.detach().numpy(), context.fixed))

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return torch.from_numpy(np.matvec(context.fixed, gradient.contiguous().numpy())), None
