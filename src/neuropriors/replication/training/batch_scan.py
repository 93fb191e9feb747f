"""The scan for networks that learn from minibatches: states forwards, and the gradient backwards.

A vector's lanes hold units of the matrix W that `recurrence.parts` describes. ReLU neurons that
cannot fire are left out of it, which changes no result.
"""

import numpy as np

from neuropriors.arrays import Array
from neuropriors.replication.training.kernel import ZERO, in_place, inlined, kernel, part
from neuropriors.replication.training.products import HEIGHT, padded, product, zeros

# Sequences scanned together: few enough that their states are still in cache on the way back.
BLOCK = 8
# Terms of the weights' gradient summed in one pass, so that they stay in the first-level cache.
DEPTH = 56
WIDTH = 3  # vectors in a tile


class BatchScan:
    """The loss and gradient of a stack of runs, with each unit's floor and costs in `by_unit`."""

    def __init__(self, inputs: Array, targets: Array, by_unit: Array) -> None:
        self.task = inputs, targets, by_unit, np.abs(inputs).max(axis=(1, 2, 3))
        # A guess at which neurons can fire, which each call corrects for the next.
        self.awake = np.ones((len(inputs), by_unit.shape[1] - targets.shape[3]), bool)

    def __call__(self, w: Array, costs: Array, batch: Array, d_w: Array) -> Array:
        """Each run's loss on the sequences `batch[run]`, with the `costs` of W. Writes `d_w`."""
        # The scan checks no bounds, so a wrong index would corrupt memory.
        assert len(batch) == len(w) and batch.min() >= 0 and batch.max() < self.task[0].shape[1]
        return all_runs(w, costs, batch, d_w, self.awake, self.task)


@kernel
def all_runs(
    w: Array, costs: Array, batch: Array, d_w: Array, awake: Array, task: tuple[Array, ...]
) -> Array:
    inputs, targets, by_unit, largest_input = task
    (runs, neurons), losses = awake.shape, zeros((len(w),))
    for run in range(runs):
        while True:
            fire = np.flatnonzero(awake[run])
            kept = np.concatenate((fire, np.arange(neurons, w.shape[1])))
            loss, d_kept, peaks = scan(w[run], kept, by_unit, inputs[run], targets[run], batch[run])
            if by_unit[0, 0] < 0 or not wakes(w[run], fire, peaks, largest_input[run], awake[run]):
                break
        losses[run] = loss + weight_cost(w[run], costs[run], d_w[run])
        for i in range(len(kept)):
            for j in range(len(fire) + targets.shape[3]):
                d_w[run, kept[i], kept[j]] += d_kept[i, j]
    return losses


@in_place
def weight_cost(w: Array, costs: Array, d_w: Array) -> float:
    """The cost of the squared weights. Writes its gradient."""
    total = ZERO
    for i in range(w.size):
        half = costs.flat[i] * w.flat[i]
        total += half * w.flat[i]
        d_w.flat[i] = half + half
    return float(total)


@part
def wakes(w: Array, fire: Array, peaks: Array, largest_input: float, awake: Array) -> bool:
    """Whether a neuron that was left out could have fired, given the `peaks` of those that `fire`.

    If the bound on each one's drive is negative, none can have been the first to fire. Then `awake`
    is narrowed to the neurons whose bound is not; otherwise it is widened to include them.
    """
    bounds, woken = w[-1].copy(), False
    for k in range(w.shape[1], len(w) - 1):
        for j in range(len(awake)):
            bounds[j] += abs(w[k, j]) * largest_input
    for i in range(len(fire)):
        for j in range(len(awake)):
            bounds[j] += max(w[fire[i], j], ZERO) * peaks[i]
    for j in range(len(awake)):
        woken |= not (awake[j] or bounds[j] < 0)
    for j in range(len(awake)):
        awake[j] = (woken and awake[j]) or not bounds[j] < 0
    return woken


@inlined
def scan(
    whole: Array, kept: Array, by_unit: Array, inputs: Array, targets: Array, batch: Array
) -> tuple[float, Array, Array]:
    """For the `kept` units: the cost of errors and activity, its gradient, and each one's peak."""
    (steps, outputs), units = targets.shape[1:], len(kept)
    fed = units - inputs.shape[2] - 1
    n, block, width = fed - outputs, min(BLOCK, len(batch)), padded(units)
    w, transposed = zeros((units, padded(fed))), zeros((fed, padded(n)))
    floor, d_w = zeros((padded(fed),)), zeros((-(-units // HEIGHT) * HEIGHT, padded(fed)))
    # Each unit's cost of its square, further cost below zero and peak, repeated for BLOCK rows.
    repeated = zeros((3, BLOCK, width))
    for j in range(fed):
        floor[j] = by_unit[0, kept[j]]
        repeated[0, :, j] = by_unit[1, kept[j]] / len(batch)
        repeated[1, :, j] = by_unit[2, kept[j]] / len(batch)
        for i in range(units):
            w[i, j] = whole[kept[i], kept[j]]
        for i in range(n):
            transposed[j, i] = w[i, j]

    loss, peaks = 0.0, repeated[2]
    states, d_states = zeros(((steps + 2) * block, width)), zeros(((steps + 2) * block, width))
    for first in range(0, len(batch), block):
        chosen = batch[first : first + block]
        forward(states, w, floor, n, inputs, targets, chosen)
        loss += backward(d_states, states, transposed, floor, repeated, d_w, steps, len(chosen))
    for row in range(BLOCK):
        for j in range(n):
            peaks[0, j] = max(peaks[0, j], peaks[row, j])
    return loss, d_w, peaks[0]


@in_place
def forward(
    states: Array, w: Array, floor: Array, n: int, inputs: Array, targets: Array, chosen: Array
) -> None:
    """Fill `states`, with a row for each step and sequence. Outputs are stored as their errors."""
    steps, outputs = targets.shape[1:]
    size, first_input = len(chosen), n + outputs
    for t in range(steps + 1):
        now, then = states[t * size : (t + 1) * size], states[(t + 1) * size : (t + 2) * size]
        for s in range(size):
            now[s, len(w) - 1] = 1
            for k in range(inputs.shape[2]):
                now[s, first_input + k] = inputs[chosen[s], t, k] if t < steps else 0
        product(then, now, w, None, floor, None, WIDTH)
        for s in range(size):
            for k in range(outputs):
                then[s, n + k] = then[s, n + k] - targets[chosen[s], t - 1, k] if t else 0
    # The last step is taken only for its outputs.
    for s in range(size):
        for j in range(n):
            states[(steps + 1) * size + s, j] = 0


@in_place
def backward(
    d_states: Array,
    states: Array,
    transposed: Array,
    floor: Array,
    repeated: Array,
    d_w: Array,
    steps: int,
    size: int,
) -> float:
    """Return the cost of `states`, add its gradient to `d_w`, and raise the peaks."""
    cost, negativity, peaks = repeated[0], repeated[1], repeated[2]
    loss, together = 0.0, BLOCK // size
    for last in range(steps + 2, 1, -together):
        # The direct costs, for as many steps as make the loop long enough to vectorise.
        first = max(last - together, 1)
        h, d_h, total = states[first * size : last * size], d_states[first * size :], ZERO
        for i in range(h.size):
            x = h.flat[i]
            half = x * cost.flat[i] + (x if x < 0 else ZERO) * negativity.flat[i]
            total += half * x
            d_h.flat[i] = half + half
            peak = peaks.flat[i]
            peaks.flat[i] = x if x > peak else peak
        loss += float(total)
        for t in range(min(last - 1, steps), first - 1, -1):
            h, d_h = states[t * size :], d_states[t * size : (t + 1) * size]
            product(d_h, d_states[(t + 1) * size :], transposed, d_h, floor, h, WIDTH)
    rows = (steps + 1) * size
    for first in range(0, rows, DEPTH):
        d_next = d_states[size + first : size + min(first + DEPTH, rows)]
        product(d_w, states[first:].T, d_next, d_w, None, None, WIDTH)
    return loss
