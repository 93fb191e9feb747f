"""The scan for networks that each learn a single sequence: a vector's lanes hold different runs.

One small network's step would wait on the step before. Here `LANES` networks take it together,
each in its own lane, so that none affects another. Units are joined into one matrix as in
batch_scan.py, and a row of states has a vector for each unit.
"""

import numpy as np

from neuropriors.arrays import Array
from neuropriors.replication.training.batch_scan import Weights
from neuropriors.replication.training.kernel import in_place, inlined, kernel
from neuropriors.replication.training.products import HEIGHT, LANES, aligned, product, shaped

DEPTH = 12  # steps of the weights' gradient summed in one pass, while they are in cache
READOUT = 3  # the place among the parameters of `w_out`, which is stored transposed
ZERO = np.float32(0)


class StackedScan:
    """The loss and gradient of a stack of runs, on sequences that are runs x time x channels."""

    def __init__(
        self, inputs: Array, targets: Array, neurons: int, relu: bool, costs: tuple[float, ...]
    ) -> None:
        n, (_, steps, outputs) = neurons, targets.shape
        fed, units = n + outputs, n + outputs + inputs.shape[2] + 1
        self.inputs, self.targets = into_lanes(inputs), into_lanes(targets)
        # Where each parameter starts in the joined matrix.
        self.corners = np.array([(fed, 0), (0, 0), (units - 1, 0), (0, n), (units - 1, n)])
        # Each unit's floor, the cost of its square, and the further cost of that below zero.
        neuron = 0 if relu else -np.inf, costs[1] / (steps * n), costs[2] / (steps * n)
        output = -np.inf, costs[0] / (steps * outputs), 0
        kinds = np.array([neuron, output], np.float32)
        self.by_unit = kinds.T.repeat([n * LANES, outputs * LANES], axis=1)

        height = -(-units // HEIGHT) * HEIGHT
        states, d_states = vectors(steps + 2, height), vectors(steps + 2, fed)
        states[:, units - 1] = 1
        self.matrices = vectors(units, fed), vectors(fed, n), vectors(height, fed)
        self.history = states, d_states, states.swapaxes(0, 1)

    def __call__(self, weights: Weights, costs: tuple[float, ...], gradients: Weights) -> Array:
        """Each run's `recurrence.loss`, given each parameter's cost. Writes its `gradients`."""
        layout = self.corners, self.by_unit, self.matrices, self.history
        return all_runs(weights, costs, gradients, self.inputs, self.targets, *layout)


def vectors(*shape: int) -> Array:
    return aligned.py_func(np.prod(shape) * LANES).reshape(*shape, LANES)


def into_lanes(sequences: Array) -> Array:
    """Runs x time x channels as groups x time x (channels x LANES), padded with zeros."""
    runs, steps, channels = sequences.shape
    groups = vectors(-(-runs // LANES), steps, channels)
    for run, sequence in enumerate(sequences):
        groups[run // LANES, ..., run % LANES] = sequence
    return groups.reshape(len(groups), steps, -1)


@kernel
def all_runs(
    weights: Weights,
    costs: tuple[float, ...],
    gradients: Weights,
    inputs: Array,
    targets: Array,
    corners: Array,
    by_unit: Array,
    matrices: tuple[Array, Array, Array],
    history: tuple[Array, Array, Array],
) -> Array:
    w, transposed, d_w = matrices
    runs, neurons = len(weights[0]), transposed.shape[1]
    losses, terms = aligned(runs), aligned(by_unit.shape[1])
    for first in range(0, runs, LANES):
        lanes = min(LANES, runs - first)
        for k in range(len(weights)):
            stack, top, left = weights[k][first:], corners[k, 0], corners[k, 1]
            for i in range(stack.shape[1]):
                for j in range(stack.shape[2]):
                    u, v = (top + j, left + i) if k == READOUT else (top + i, left + j)
                    for lane in range(lanes):
                        w[u, v, lane] = stack[lane, i, j]
                    for lane in range(LANES if u < neurons else 0):
                        transposed[v, u, lane] = w[u, v, lane]

        scan(inputs[first // LANES], targets[first // LANES], by_unit, matrices, history, terms)

        for i in range(len(terms)):
            if i % LANES < lanes:
                losses[first + i % LANES] += terms[i]
        for k in range(len(weights)):
            top, left, cost = corners[k, 0], corners[k, 1], np.float32(costs[k])
            for lane in range(lanes):
                own, gradient, total = weights[k][first + lane], gradients[k][first + lane], ZERO
                for i in range(len(own)):
                    for j in range(own.shape[1]):
                        u, v = (top + j, left + i) if k == READOUT else (top + i, left + j)
                        gradient[i, j] = d_w[u, v, lane] + (cost + cost) * own[i, j]
                        total += own[i, j] * own[i, j]
                losses[first + lane] += cost * total
    return losses


@inlined
def rows(matrix: Array) -> Array:
    """A matrix of vectors, with each row's vectors end to end."""
    return shaped(matrix, (len(matrix), matrix.shape[1] * LANES))


@in_place
def scan(
    inputs: Array,
    targets: Array,
    by_unit: Array,
    matrices: tuple[Array, Array, Array],
    history: tuple[Array, Array, Array],
    terms: Array,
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
