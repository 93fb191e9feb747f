"""The compiled scan under `recurrence`: states forwards, and the loss's gradient backwards.

The outputs, the inputs and a constant 1 are treated as further units, so that all of a network's
weights are one matrix, and a step is one product:

    [h_t, y_{t-1}] = f([h_{t-1}, y_{t-2}, x_t, 1] W)

So is a step backwards, and so is the gradient of every weight at once. ReLU neurons that cannot
fire are left out of that matrix, which changes no result.
"""

import numpy as np

from neuropriors.arrays import Array
from neuropriors.replication.training.kernel import in_place, inlined, kernel, part
from neuropriors.replication.training.products import HEIGHT, aligned, padded, product, shaped

# Sequences scanned together: few enough that their states are still in cache on the way back.
BLOCK = 8
# Terms of the weights' gradient summed in one pass, so that they stay in the first-level cache.
DEPTH = 56
WIDTH = 3  # vectors in a tile
ZERO = np.float32(0)

# Input weights, recurrent weights, bias, output weights and output bias, each with a first axis
# of runs. Biases are matrices of one row.
Weights = tuple[Array, ...]
Costs = tuple[float, float, float]


@kernel
def loss_and_gradient(
    weights: Weights,
    inputs: Array,
    targets: Array,
    batch: Array,
    relu: bool,
    costs: Costs,
    weight_costs: tuple[float, ...],
    largest_input: Array,
    awake: Array,
    gradients: Weights,
) -> Array:
    """Each run's `recurrence.loss` on the sequences `batch[run]`. Writes its `gradients`.

    `costs` weigh the mean square of the error, of the activity and of its negative part. `awake`
    is a guess at which neurons can fire, which is corrected in place for the next call.
    """
    runs, outputs, neurons = weights[3].shape
    samples = batch.shape[1] * inputs.shape[2]
    states = samples * neurons
    costs = costs[0] / (samples * outputs), costs[1] / states, costs[2] / states
    losses = aligned(runs)
    for run in range(runs):
        for k in range(len(weights)):
            losses[run] += weight_cost(weights[k][run], weight_costs[k], gradients[k][run])
        while True:
            kept = np.nonzero(awake[run])[0]
            w = joined(weights, run, kept)
            loss, d_w, peaks = scan(
                w, len(kept), inputs[run], targets[run], batch[run], relu, costs
            )
            if not (relu and wakes(weights, run, kept, peaks, largest_input[run], awake[run])):
                break
        losses[run] += loss
        add_parts(gradients, run, kept, d_w)
    return losses


@in_place
def weight_cost(w: Array, cost: float, gradient: Array) -> float:
    """The cost of the squared weights. Writes its `gradient`."""
    total = ZERO
    for i in range(w.size):
        total += w.flat[i] * w.flat[i]
        gradient.flat[i] = np.float32(2 * cost) * w.flat[i]
    return cost * float(total)


@part
def matrix(rows: int, columns: int) -> Array:
    return shaped(aligned(rows * columns), (rows, columns))


@part
def joined(weights: Weights, run: int, kept: Array) -> Array:
    """W: from the `kept` neurons, the outputs, the inputs and 1, to the neurons and the outputs."""
    w_in, w_rec, b_rec, w_out, b_out = weights
    n, outputs, inputs = len(kept), w_out.shape[1], w_in.shape[1]
    w = matrix(n + outputs + inputs + 1, padded(n + outputs))
    for i in range(n):
        for j in range(n):
            w[i, j] = w_rec[run, kept[i], kept[j]]
        for k in range(outputs):
            w[i, n + k] = w_out[run, k, kept[i]]
        for k in range(inputs):
            w[n + outputs + k, i] = w_in[run, k, kept[i]]
        w[-1, i] = b_rec[run, 0, kept[i]]
    for k in range(outputs):
        w[-1, n + k] = b_out[run, 0, k]
    return w


@in_place
def add_parts(gradients: Weights, run: int, kept: Array, d_w: Array) -> None:
    """Add each part of the gradient of a `joined` matrix to that of the parameter it came from."""
    d_in, d_rec, d_b_rec, d_out, d_b_out = gradients
    n, outputs, inputs = len(kept), d_out.shape[1], d_in.shape[1]
    for i in range(n):
        for j in range(n):
            d_rec[run, kept[i], kept[j]] += d_w[i, j]
        for k in range(outputs):
            d_out[run, k, kept[i]] += d_w[i, n + k]
        for k in range(inputs):
            d_in[run, k, kept[i]] += d_w[n + outputs + k, i]
        d_b_rec[run, 0, kept[i]] += d_w[-1, i]
    for k in range(outputs):
        d_b_out[run, 0, k] += d_w[-1, n + k]


@part
def wakes(
    weights: Weights, run: int, kept: Array, peaks: Array, largest_input: float, awake: Array
) -> bool:
    """Whether a neuron that was left out could have fired, given the `peaks` of those `kept`.

    If the bound on each one's drive is negative, none can have been the first to fire. Then `awake`
    is narrowed to the neurons whose bound is not; otherwise it is widened to include them.
    """
    w_in, w_rec, b_rec = weights[0], weights[1], weights[2]
    bounds, woken = aligned(len(awake)), False
    for j in range(len(awake)):
        bounds[j] = b_rec[run, 0, j]
        for k in range(w_in.shape[1]):
            bounds[j] += abs(w_in[run, k, j]) * largest_input
    for i in range(len(kept)):
        for j in range(len(awake)):
            bounds[j] += max(w_rec[run, kept[i], j], ZERO) * peaks[i]
    for j in range(len(awake)):
        woken |= not (awake[j] or bounds[j] < 0)
    for j in range(len(awake)):
        awake[j] = (woken and awake[j]) or not bounds[j] < 0
    return woken


@inlined
def scan(
    w: Array, n: int, inputs: Array, targets: Array, batch: Array, relu: bool, costs: Costs
) -> tuple[float, Array, Array]:
    """The cost of the errors and of `n` neurons' activity, its gradient, and each unit's peak."""
    units, columns = w.shape
    steps, outputs = targets.shape[1:]
    block, width = min(BLOCK, len(batch)), padded(units)
    transposed, d_w = matrix(n + outputs, columns), matrix(-(-units // HEIGHT) * HEIGHT, columns)
    # Each unit's cost of its square, further cost below zero and peak, repeated for BLOCK rows.
    by_unit = matrix(BLOCK, width), matrix(BLOCK, width), matrix(BLOCK, width)
    cost, negativity, peaks = by_unit
    floor = aligned(columns)
    for j in range(n + outputs):
        floor[j] = 0 if relu and j < n else -np.inf
        for i in range(n):
            transposed[j, i] = w[i, j]
        for row in range(BLOCK):
            cost[row, j], negativity[row, j] = (costs[1], costs[2]) if j < n else (costs[0], 0.0)

    loss = 0.0
    states, d_states = matrix((steps + 2) * block, width), matrix((steps + 2) * block, width)
    for first in range(0, len(batch), block):
        chosen = batch[first : first + block]
        forward(states, w, floor, n, inputs, targets, chosen)
        loss += backward(d_states, states, transposed, floor, by_unit, d_w, steps, len(chosen))
    for row in range(BLOCK):
        for j in range(n):
            peaks[0, j] = max(peaks[0, j], peaks[row, j])
    return loss, d_w[:units], peaks[0]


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
    by_unit: tuple[Array, Array, Array],
    d_w: Array,
    steps: int,
    size: int,
) -> float:
    """Return the cost of `states`, add its gradient to `d_w`, and raise the peaks."""
    cost, negativity, peaks = by_unit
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
