"""The scan for networks that each learn a single sequence: a vector's lanes hold different runs.

One small network's step would wait on the step before. Here `LANES` networks take it together,
each in its own lane, so that none affects another. A row of states has a vector for each unit of
the matrix W that `recurrence.parts` describes.
"""

from math import ceil

import numpy as np

from neuropriors.arrays import Array
from neuropriors.replication.training.batch_scan import weight_cost
from neuropriors.replication.training.kernel import ZERO, in_place, inlined, kernel
from neuropriors.replication.training.products import (
    HEIGHT,
    LANES,
    allocate,
    product,
    shaped,
    zeros,
)

DEPTH = 12  # steps of the weights' gradient summed in one pass, while they are in cache

Three = tuple[Array, Array, Array]


class StackedScan:
    """As `BatchScan`, where every batch is a run's only sequence."""

    def __init__(self, inputs: Array, targets: Array, by_unit: Array) -> None:
        (steps, outputs), fed = targets.shape[2:], by_unit.shape[1]
        units = fed + inputs.shape[3] + 1
        self.task = into_lanes(inputs[:, 0]), into_lanes(targets[:, 0]), by_unit.repeat(LANES, 1)
        height = ceil(units / HEIGHT) * HEIGHT
        states, d_states = allocate(steps + 2, height, LANES), allocate(steps + 2, fed, LANES)
        states[:, units - 1] = 1
        w, d_w = allocate(units, fed, LANES), allocate(height, fed, LANES)
        self.matrices = w, allocate(fed, fed - outputs, LANES), d_w
        self.history = states, d_states, states.swapaxes(0, 1)

    def __call__(self, w: Array, costs: Array, batch: Array, d_w: Array) -> Array:
        return all_runs(w, costs, d_w, self.task, self.matrices, self.history)


def into_lanes(sequences: Array) -> Array:
    """Runs x time x channels as groups x time x (channels x LANES), padded with zeros."""
    runs, steps, channels = sequences.shape
    groups = allocate(ceil(runs / LANES), steps, channels, LANES)
    for run, sequence in enumerate(sequences):
        groups[run // LANES, ..., run % LANES] = sequence
    return groups.reshape(len(groups), steps, -1)


@kernel
def all_runs(
    w: Array, costs: Array, d_w: Array, task: Three, matrices: Three, history: Three
) -> Array:
    (inputs, targets, by_unit), (in_lanes, transposed, d_in_lanes) = task, matrices
    runs, units, fed = w.shape
    losses, terms = zeros((runs,)), zeros((fed * LANES,))
    for first in range(0, runs, LANES):
        lanes = min(LANES, runs - first)
        for lane in range(lanes):
            for i in range(units * fed):
                in_lanes.flat[i * LANES + lane] = w.flat[(first + lane) * units * fed + i]
        for v, u in np.ndindex(transposed.shape[:2]):
            for lane in range(LANES):
                transposed[v, u, lane] = in_lanes[u, v, lane]

        scan(inputs[first // LANES], targets[first // LANES], by_unit, matrices, history, terms)

        for lane, run in enumerate(range(first, first + lanes)):
            losses[run] = terms[lane::LANES].sum() + weight_cost(w[run], costs[run], d_w[run])
            for i in range(units * fed):
                d_w.flat[run * units * fed + i] += d_in_lanes.flat[i * LANES + lane]
    return losses


@inlined
def rows(matrix: Array) -> Array:
    """A matrix of vectors, with each row's vectors end to end."""
    return shaped(matrix, (len(matrix), matrix.shape[1] * LANES))


@in_place
def scan(
    inputs: Array, targets: Array, by_unit: Array, matrices: Three, history: Three, terms: Array
) -> None:
    """Write each unit's cost, of activity or errors, to `terms`, and their sum's gradient."""
    w, transposed, d_w = rows(matrices[0]), rows(matrices[1]), rows(matrices[2])
    states, d_states, by_time = history
    h, d_h = rows(states), rows(d_states)
    floor, cost, negativity = by_unit[0], by_unit[1], by_unit[2]
    steps, neurons, fed = len(inputs), transposed.shape[1], w.shape[1]

    for t in range(steps + 1):
        x, errors = h[t, fed:], h[t + 1, neurons:]
        for i in range(inputs.shape[1]):
            x[i] = inputs[t, i] if t < steps else ZERO
        product(h[t + 1], states[t:], w, None, floor, None, 9)
        # The first step has no outputs, and the last is taken only for them.
        for i in range(targets.shape[1]):
            errors[i] = errors[i] - targets[t - 1, i] if t else ZERO
    h[-1, :neurons] = terms[:] = d_w[:] = ZERO

    for t in range(steps + 1, 0, -1):
        now, d_now = h[t], d_h[t]
        for i in range(fed):
            half = now[i] * cost[i] + (now[i] if now[i] < 0 else ZERO) * negativity[i]
            terms[i] += half * now[i]
            d_now[i] = half + half
        if t <= steps:
            product(d_now, d_states[t + 1 :], transposed, d_now, floor, now, 8)
        if (t - 1) % DEPTH == 0:
            product(d_w, by_time[:, t - 1 :], d_h[t : t + DEPTH], d_w, None, None, 3)
