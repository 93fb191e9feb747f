"""The compiled loss and gradient under autoencoder.py.

The encoder and the decoder are one chain of six layers. These can be far narrower than a vector, so
activity is features x samples, and it is the samples that are padded to whole vectors.
"""

import numpy as np

from neuropriors.arrays import Array
from neuropriors.replication.training.kernel import ONE, ZERO, in_place, inlined, kernel
from neuropriors.replication.training.products import padded, product, shaped, zeros

LAYERS, LATENTS = 6, 3  # the latents are the output of the third layer
FEW = 32  # the most samples that are worth transposing
GAIN = np.float32(3)  # a QLAE's, on principal components whose variances sum to 1
EPSILON = np.float32(1e-5)  # of PyTorch's layer norm

Halves = tuple[Array, ...]  # the encoder's and the decoder's
Problem = tuple[Array, int, Array, Array]  # the layers' widths, the levels, the costs and the table


@kernel
def loss_and_gradient(halves: Halves, picks: Array, gradients: Halves, problem: Problem) -> Array:
    """Each run's `autoencoder.loss` on `table[picks[run]]`. Writes its `gradients`."""
    (runs, samples), (widths, levels, costs, table) = picks.shape, problem
    # Below a layer's activity, there is room for three statistics of its norm.
    history = zeros((2 if levels else 1, LAYERS + 1, widths.max() + 3, padded(samples)))
    space = zeros((2, (widths.max() + FEW) * padded(widths.max())))
    losses, floors = zeros((runs,)), zeros((2, padded(samples)))
    floors[0] = -np.inf  # of a linear layer; a ReLU's is 0
    inputs, gain = history[0, 0], GAIN if levels else ONE
    for run in range(runs):
        w, d_w = (halves[0][run], halves[1][run]), (gradients[0][run], gradients[1][run])
        for s in range(samples):
            for k in range(widths[0]):
                inputs[k, s] = gain * table[picks[run, s], k]
        forward(w, problem, floors, history)
        losses[run] = backward(w, d_w, samples, problem, floors[1], history, space)
        cost = costs[3]
        if cost > 0:
            losses[run] += weight_cost(w[0], cost, d_w[0]) + weight_cost(w[1], cost, d_w[1])
    return losses


@inlined
def layer_of(halves: Halves, widths: Array, layer: int) -> tuple[Array, Array]:
    """The weights that leave a layer, and a column of biases, within their half's vector."""
    start, fan_in, fan_out = 0, widths[layer], widths[layer + 1]
    for earlier in range(layer - layer % LATENTS, layer):
        start += (widths[earlier] + 1) * widths[earlier + 1]
    vector = halves[layer // LATENTS][start:]
    return shaped(vector, (fan_out, fan_in)), shaped(vector[fan_out * fan_in :], (1, fan_out)).T


@in_place
def forward(w: Halves, problem: Problem, floors: Array, history: Array) -> None:
    """Fill each layer's activity. A QLAE also keeps what it had before each ReLU, or rounding."""
    widths, levels, _, _ = problem
    h, before = history[0], history[-1]
    for layer in range(1, LAYERS + 1):
        (weights, biases), is_hidden = layer_of(w, widths, layer - 1), layer % LATENTS > 0
        x, y = h[layer - 1, : widths[layer - 1]], h[layer, : widths[layer]]
        product(y, weights, x, biases, floors[int(is_hidden and not levels)], None, 3)
        if levels and is_hidden:
            normalise(y, before[layer])
        elif levels and layer == LATENTS:
            squashed, step = before[layer], 2 / (levels - 1)
            for i in range(y.size):
                squashed.flat[i] = np.tanh(y.flat[i])
                y.flat[i] = np.rint((squashed.flat[i] + 1) / step) * step - 1


@in_place
def backward(
    w: Halves,
    d_w: Halves,
    samples: int,
    problem: Problem,
    floor: Array,
    history: Array,
    space: Array,
) -> np.float32:
    """The cost of the errors and the latents. Activity is overwritten with its drive's gradient."""
    widths, levels, costs, _ = problem
    h, before, total = history[0], history[-1], ZERO
    cost = costs[0] / np.float32(samples * widths[0])
    shrink = ONE / GAIN if levels else ONE
    for k in range(widths[0]):
        inputs, outputs = h[0, k], h[LAYERS, k]
        for s in range(len(outputs)):
            error = outputs[s] - shrink * inputs[s] if s < samples else ZERO
            total += cost * error * error
            outputs[s] = (cost + cost) * error

    for layer in range(LAYERS - 1, -1, -1):
        x, d_y = h[layer, : widths[layer]], h[layer + 1, : widths[layer + 1]]
        weights, _ = layer_of(w, widths, layer)
        d_weights, d_b = layer_of(d_w, widths, layer)
        layer_gradient(d_y, x, space, d_weights, d_b)
        if layer == LATENTS:
            total += latent_costs(x, samples, costs[1], costs[2])
            product(x, weights.T, d_y, x, None, None, 3)
            if levels:  # back through the tanh
                for i in range(x.size):
                    x.flat[i] *= ONE - before[layer].flat[i] ** 2
        elif layer:
            product(x, weights.T, d_y, None, floor, x, 3)
            if levels:
                through_norm(x, before[layer])
    return total


@in_place
def layer_gradient(d_y: Array, x: Array, space: Array, d_w: Array, d_b: Array) -> None:
    """d_w = d_y x' and d_b = d_y 1."""
    (fan_out, fan_in), samples = d_w.shape, x.shape[1]
    for j in range(fan_out):
        total = ZERO
        for s in range(samples):
            total += d_y[j, s]
        d_b[j, 0] = total
    if samples <= FEW:  # summing across a vector's lanes would take longer than the products
        transposed = shaped(space[0], (samples, padded(fan_in)))
        sums = shaped(space[1], (fan_out, padded(fan_in)))
        for s in range(samples):
            for i in range(fan_in):
                transposed[s, i] = x[i, s]
        product(sums, d_y, transposed, None, None, None, 2)
        for j in range(fan_out):
            for i in range(fan_in):
                d_w[j, i] = sums[j, i]
        return
    # In blocks of 2 x 2, so that each load serves two sums. An odd width repeats its last line.
    for j in range(0, fan_out, 2):
        for a in range(0, fan_in, 2):
            k, b = min(j + 1, fan_out - 1), min(a + 1, fan_in - 1)
            d_j, d_k, x_a, x_b = d_y[j], d_y[k], x[a], x[b]
            ja = jb = ka = kb = ZERO
            for s in range(samples):
                ja += d_j[s] * x_a[s]
                jb += d_j[s] * x_b[s]
                ka += d_k[s] * x_a[s]
                kb += d_k[s] * x_b[s]
            d_w[j, a], d_w[j, b], d_w[k, a], d_w[k, b] = ja, jb, ka, kb


@in_place
def latent_costs(
    z: Array, samples: int, activity: np.float32, negativity: np.float32
) -> np.float32:
    """The cost of the latents' energy and negativity; they are overwritten with its gradient."""
    total, each = ZERO, np.float32(1 / (samples * len(z)))
    for j in range(len(z)):
        for s in range(z.shape[1]):
            own = z[j, s] if s < samples else ZERO
            quadratic, linear = activity * own, (-negativity if own < 0 else ZERO)
            total += (quadratic + linear) * own
            z[j, s] = each * (quadratic + quadratic + linear)
    return each * total


@in_place
def weight_cost(vector: Array, cost: np.float32, gradient: Array) -> np.float32:
    """The cost of the squared parameters; its `gradient` is added."""
    total = ZERO
    for i in range(len(vector)):
        total += vector[i] * vector[i]
        gradient[i] += (cost + cost) * vector[i]
    return cost * total


@in_place
def normalise(y: Array, normal: Array) -> None:
    """A layer norm, whose output goes to `normal` over each sample's gain, and then a ReLU."""
    mean, square, gain, share = normal[-3], normal[-2], normal[-1], np.float32(1 / len(y))
    mean[:] = square[:] = ZERO
    for j in range(len(y)):
        for s in range(len(mean)):
            mean[s] += share * y[j, s]
            square[s] += share * y[j, s] * y[j, s]
    for s in range(len(mean)):
        gain[s] = ONE / np.sqrt(square[s] - mean[s] * mean[s] + EPSILON)
    for j in range(len(y)):
        for s in range(len(mean)):
            normal[j, s] = value = gain[s] * (y[j, s] - mean[s])
            y[j, s] = ZERO if value < 0 else value


@in_place
def through_norm(d: Array, normal: Array) -> None:
    """Overwrite the gradient at a layer norm's output with that at its input."""
    shift, stretch, gain, share = normal[-3], normal[-2], normal[-1], np.float32(1 / len(d))
    shift[:] = stretch[:] = ZERO
    for j in range(len(d)):
        for s in range(len(gain)):
            shift[s] += share * d[j, s]
            stretch[s] += share * d[j, s] * normal[j, s]
    for j in range(len(d)):
        for s in range(len(gain)):
            d[j, s] = gain[s] * (d[j, s] - shift[s] - stretch[s] * normal[j, s])
