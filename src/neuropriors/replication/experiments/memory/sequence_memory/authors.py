"""The authors' own loss, with its ridge readout, minimised by the solver and by Adam.

The pair shows what their readout does to the optimum, and what stopping short of it does.
"""

from itertools import product

import numpy as np
import torch
from torch import Tensor

from neuropriors.arrays import Arrays
from neuropriors.replication.core.runs import Run, Shard, generator
from neuropriors.replication.experiments.memory import WITH, WITHOUT
from neuropriors.replication.experiments.memory.network import Network
from neuropriors.replication.experiments.memory.sequence_memory import Authors
from neuropriors.replication.experiments.memory.solver import judge, solve, stored
from neuropriors.replication.experiments.memory.tasks import Trials, location_task
from neuropriors.replication.experiments.memory.terms import Ridge
from neuropriors.replication.experiments.shared.item_codes import Code
from neuropriors.replication.training.ensemble import Parameters, autograd, fit, stack, unstack
from neuropriors.replication.training.orthogonal import orthogonal
from neuropriors.replication.training.schedules import cosine

CODES: tuple[Code, ...] = "one-hot", "monkey"  # those that the paper reports to align


def authors_runs(settings: Authors, shard: Shard) -> list[Run]:
    runs = []
    for code, sampling in product(CODES, (WITH, WITHOUT)):
        trials, name = location_task(code, sampling), f"{code}, {sampling}, authors' loss"
        readout, cost = as_means(settings, trials)
        size = settings.neurons, settings.rounds
        for seed, network in zip(shard.seeds, by_adam(settings, trials, name, shard), strict=True):
            solved = solve(trials, readout, cost, *size, generator(name, seed))
            stopped = judge(network, trials, readout, cost, [])
            for method, own, found in ("solver", name, solved), ("Adam", f"{name}, Adam", stopped):
                labels = {"weight_cost": cost, "method": method, "code": code, "sampling": sampling}
                loss = loss_of(settings, found.network, trials)
                runs.append(stored(found, own, seed, **labels, loss=loss))
    return runs


def loss_of(settings: Authors, network: Network, trials: Trials) -> float:
    """The authors' loss with its penalties. It is a sum, so it grows with the number of trials."""
    weights = {name: torch.tensor(array)[None] for name, array in vars(network).items()}
    steps = (torch.tensor(array.swapaxes(0, 1)) for array in (trials.inputs, trials.targets))
    return forward(settings, weights, *steps)[0].item()


def as_means(settings: Authors, trials: Trials) -> tuple[Ridge, float]:
    """The readout and weight cost that make the energy proportional to the authors' loss."""
    rows = trials.weights.size
    readout = Ridge(settings.ridge / rows, settings.free_error / np.sqrt(rows))
    return readout, settings.weights_weight / (settings.activity_weight * rows)


def by_adam(settings: Authors, trials: Trials, name: str, shard: Shard) -> list[Network]:
    """A network for each seed, from the authors' initial weights."""
    channels, size = trials.inputs.shape[2], settings.neurons
    starts = [initial(generator(name, seed), channels, size) for seed in shard.seeds]
    parameters = stack(starts, shard.device)
    like = parameters["biases"].new_tensor
    inputs, targets = (like(array.swapaxes(0, 1)) for array in (trials.inputs, trials.targets))
    loss = autograd(lambda weights, step: forward(settings, weights, inputs, targets)[0])
    fit(parameters, loss, steps=settings.steps, rate=cosine(settings.lr, settings.steps))
    exact = {name: tensor.double() for name, tensor in parameters.items()}
    _, readout = forward(settings, exact, inputs.double(), targets.double())
    return [Network(**arrays) for arrays in unstack(exact | readout)]


def initial(random: np.random.Generator, channels: int, neurons: int) -> Arrays:
    return {
        "input_weights": random.normal(0, 0.1, (channels, neurons)),
        "recurrent": orthogonal(neurons, neurons, random)[None],
        "biases": random.normal(0, 0.1 / np.sqrt(2), (1, neurons)),
    }


def forward(
    settings: Authors, weights: Parameters, inputs: Tensor, targets: Tensor
) -> tuple[Tensor, Parameters]:
    """Each run's loss and ridge readout. `inputs` and `targets` are steps x trials x channels."""
    drive = inputs.flatten(0, 1) @ weights["input_weights"] + weights["biases"]
    first, *later = drive.chunk(len(inputs), dim=1)
    steps = [first]
    for step in later:
        steps.append(torch.baddbmm(step, steps[-1], weights["recurrent"][:, 0]))
    activity, wanted = torch.cat(steps, dim=1), targets.flatten(0, 1)

    mean, offset = activity.mean(dim=1, keepdim=True), wanted.mean(dim=0)
    centred = activity - mean
    ridge = settings.ridge * torch.eye(activity.shape[2], device=activity.device)
    readout, _ = torch.linalg.solve_ex(centred.mT @ centred + ridge, centred.mT @ (wanted - offset))
    error = torch.linalg.matrix_norm(centred @ readout + offset - wanted)
    matrices = weights["input_weights"], weights["recurrent"][:, 0], readout
    loss = (
        settings.fit_weight * (error - settings.free_error).relu()
        + settings.negativity_weight * (-activity).relu().sum(dim=(1, 2))
        + settings.activity_weight * activity.square().sum(dim=(1, 2))
        + settings.weights_weight * sum(matrix.square().sum(dim=(1, 2)) for matrix in matrices)
    )
    return loss, {"readout": readout, "readout_bias": offset - (mean @ readout)[:, 0]}
