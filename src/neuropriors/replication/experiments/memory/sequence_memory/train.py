"""Solve the task at every weight cost, and minimise the authors' own loss.

That loss is minimised by the solver and by Adam. The pair shows what their ridge readout does to
the optimum, and what stopping short of it does.
"""

from collections.abc import Iterator
from itertools import pairwise, product
from typing import get_args

import numpy as np
from scipy.stats import ortho_group

from neuropriors.arrays import Array
from neuropriors.replication.core.runs import Run, Shard, generator
from neuropriors.replication.experiments.memory import SAMPLINGS, WITH, WITHOUT, Solver
from neuropriors.replication.experiments.memory.network import Network
from neuropriors.replication.experiments.memory.sequence_memory import Authors, Sweep
from neuropriors.replication.experiments.memory.solver import judge, solutions, solved_runs
from neuropriors.replication.experiments.memory.tasks import Trials, sequence_task
from neuropriors.replication.experiments.memory.terms import Exact, Ridge, ridge_solve
from neuropriors.replication.experiments.shared.item_codes import Code, location_code
from neuropriors.replication.training.schedules import cosine

ALIGNING: tuple[Code, ...] = "one-hot", "monkey"  # the codes that the paper reports to align


def train(settings: Sweep | Authors, shard: Shard) -> Iterator[Run]:
    return authors(settings, shard) if isinstance(settings, Authors) else sweep(settings, shard)


def sweep(settings: Sweep, shard: Shard) -> Iterator[Run]:
    costs = sorted({settings.weight_cost, *settings.other_weight_costs})
    for code, sampling, cost in product(get_args(Code), SAMPLINGS, costs):
        trials = sequence_task(location_code(code), sampling)
        at_cost = settings.model_copy(update={"weight_cost": cost})
        name = f"{code}, {sampling}, cost {cost:g}"
        labels = {"reference": cost == settings.weight_cost, "code": code, "sampling": sampling}
        yield from solved_runs(at_cost, trials, Exact(), name, shard, **labels)


def authors(settings: Authors, shard: Shard) -> Iterator[Run]:
    for code, sampling, seed in product(ALIGNING, (WITH, WITHOUT), shard.seeds):
        trials = sequence_task(location_code(code), sampling)
        name = f"{code}, {sampling}, authors' loss"
        readout, cost = as_means(settings, trials)
        solver = Solver(neurons=settings.neurons, rounds=settings.rounds, weight_cost=cost)
        *_, solved = solutions(solver, trials, readout, generator(name, seed))
        stopped = judge(by_adam(settings, trials, generator(name, seed)), trials, readout, cost)
        for method, own, found in ("solver", name, solved), ("Adam", f"{name}, Adam", stopped):
            labels = {"weight_cost": cost, "method": method, "code": code, "sampling": sampling}
            loss, *_ = authors_loss(settings, trials, stacked(found.network))
            yield found.run(own, seed, **labels, loss=loss)


def as_means(settings: Authors, trials: Trials) -> tuple[Ridge, float]:
    """The readout and weight cost that make the energy proportional to the authors' loss."""
    rows = trials.weights.size
    readout = Ridge(settings.ridge / rows, settings.free_error / np.sqrt(rows))
    return readout, settings.weights_weight / (settings.activity_weight * rows)


def stacked(network: Network) -> Array:
    """The input weights, the recurrent matrix and the bias, as the rows of one matrix."""
    return np.vstack([network.input_weights, *network.recurrent, network.biases])


def by_adam(settings: Authors, trials: Trials, random: np.random.Generator) -> Network:
    """From the authors' initial weights. For so small a network PyTorch is five times slower."""
    size, rate = settings.neurons, cosine(settings.lr, settings.steps)
    input_weights = random.normal(0, 0.1, (trials.inputs.shape[2], size))
    recurrent = ortho_group.rvs(size, random_state=random)
    weights = np.vstack([input_weights, recurrent, random.normal(0, 0.1 / np.sqrt(2), size)])
    mean, square = np.zeros((2, *weights.shape))
    for step in range(1, settings.steps + 1):
        _, gradient, _ = authors_loss(settings, trials, weights)
        mean += 0.1 * (gradient - mean)
        square += 0.001 * (gradient**2 - square)
        spread = np.sqrt(square / (1 - 0.999**step)) + 1e-8
        weights -= rate(step - 1) / (1 - 0.9**step) * mean / spread
    return authors_loss(settings, trials, weights)[2]


def authors_loss(settings: Authors, trials: Trials, weights: Array) -> tuple[float, Array, Network]:
    """The loss of some `stacked` weights, its gradient, and their network with its ridge readout.

    The loss is a sum over trials and steps, with penalties on errors and on negative activity.
    """
    count, _, channels = trials.inputs.shape
    inputs = trials.inputs.swapaxes(0, 1).reshape(-1, channels)  # a row for each step and trial
    targets = trials.targets.swapaxes(0, 1).reshape(-1, channels)
    input_weights, recurrent, bias = weights[:channels], weights[channels:-1], weights[-1:]
    activity = inputs @ input_weights + bias
    for before, after in pairwise(activity.reshape(-1, count, len(recurrent))):
        after += before @ recurrent

    mean, offset = activity.mean(axis=0), targets.mean(axis=0)
    centred = activity - mean
    gram = centred.T @ centred
    readout = ridge_solve(gram, settings.ridge, centred.T @ targets)
    residual = centred @ readout + offset - targets
    error = np.linalg.norm(residual)
    loss = (
        settings.fit_weight * max(error - settings.free_error, 0)
        - settings.negativity_weight * np.vdot(activity < 0, activity)
        + settings.activity_weight * np.vdot(activity, activity)
        + settings.weights_weight * sum(np.vdot(each, each) for each in (weights[:-1], readout))
    )

    by_residual = settings.fit_weight * (error > settings.free_error) / error * residual
    by_readout = centred.T @ by_residual + 2 * settings.weights_weight * readout
    pull = ridge_solve(gram, settings.ridge, by_readout)
    by_activity = (by_residual - centred @ pull) @ readout.T - residual @ pull.T
    by_activity += 2 * settings.activity_weight * activity
    by_activity -= settings.negativity_weight * (activity < 0)
    for after, before in pairwise(by_activity.reshape(-1, count, len(recurrent))[::-1]):
        before += after @ recurrent.T
    by_recurrent = activity[:-count].T @ by_activity[count:]
    gradient = np.vstack([inputs.T @ by_activity, by_recurrent, by_activity.sum(axis=0)])
    gradient[:-1] += 2 * settings.weights_weight * weights[:-1]
    network = Network(input_weights, recurrent[None], bias, readout, offset - mean @ readout)
    return float(loss), gradient, network
