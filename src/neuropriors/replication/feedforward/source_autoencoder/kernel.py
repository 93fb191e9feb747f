"""The source autoencoder's loss and gradient on a CPU, in one compiled pass.

`autoencoder.loss` is the definition. Here the encoder and the decoder are one chain of six layers,
each padded with zeros to the same number of whole vectors. The products are faster if that width
is known when they are compiled, so it travels as the length of a tuple, which is part of its type.
"""

import numpy as np
import torch
from torch import Tensor

from neuropriors.arrays import Array
from neuropriors.replication.feedforward.source_autoencoder.model import Costs, Sizes
from neuropriors.replication.training.ensemble import Parameters
from neuropriors.replication.training.kernel import in_place, kernel
from neuropriors.replication.training.products import (
    HEIGHT,
    LANES,
    aligned,
    padded,
    product,
    shaped,
)

LAYERS, LATENT = 6, 3  # the activity at index LATENT is the encoder's output
BLOCK = 32  # samples that go forwards and backwards together, within the first-level cache
WIDTH = 16 // LANES  # vectors in a tile
ZERO = np.float32(0)


def loss_and_gradient(
    parameters: Parameters, sizes: Sizes, costs: Costs, sources: Array, picks: Array
) -> tuple[Tensor, Parameters]:
    """Each run's loss and gradient on its own minibatch, `sources[picks[run]]`."""
    halves = parameters["encoder"].numpy(), parameters["decoder"].numpy()
    encoders, decoders = gradients = np.empty_like(halves[0]), np.empty_like(halves[1])
    widths = np.array(sizes.encoder + sizes.decoder[1:])
    full = (0,) * padded.py_func(widths.max())
    losses = all_runs(halves, gradients, widths, full, sources, picks, np.array(costs, np.float32))
    tensors = {"encoder": torch.from_numpy(encoders), "decoder": torch.from_numpy(decoders)}
    return torch.from_numpy(losses), tensors


@kernel
def all_runs(
    halves: tuple[Array, Array],
    gradients: tuple[Array, Array],
    widths: Array,
    full: tuple[int, ...],
    sources: Array,
    picks: Array,
    costs: Array,
) -> Array:
    (runs, samples), width = picks.shape, len(full)
    # A layer has a row for each input, and then its biases. Its `transposed` has none.
    w = shaped(aligned(LAYERS * (width + 1) * width), (LAYERS, width + 1, width))
    d_w = shaped(aligned(w.size), (LAYERS, width + 1, width))
    transposed = shaped(aligned(LAYERS * width * width), (LAYERS, width, width))
    h = shaped(aligned((LAYERS + 1) * BLOCK * width), (LAYERS + 1, BLOCK, width))
    floors = shaped(aligned((LAYERS + 1) * width), (LAYERS + 1, width))
    floors[LATENT] = floors[LAYERS] = -np.inf
    ones = shaped(aligned(BLOCK), (1, BLOCK))
    ones[:] = 1
    d_latents = shaped(aligned(BLOCK * width), (BLOCK, width))
    fit = costs[0] / np.float32(samples * widths[0])
    each = np.float32(1 / (samples * widths[LATENT]))
    losses = aligned(runs)

    for run in range(runs):
        spread(halves, run, widths, w, transposed)
        d_w[:] = 0
        for first in range(0, samples, BLOCK):
            n = min(BLOCK, samples - first)
            for i in range(widths[0]):
                for sample in range(n):
                    h[0, sample, i] = sources[picks[run, first + sample], i]
            for k in range(LAYERS):
                weights, biases = w[k, : widths[k]], w[k, width]
                product(h[k + 1], h[k], weights, biases, floors[k + 1], None, WIDTH)
            losses[run] += reconstruction_cost(h[LAYERS], h[0], n, fit)
            losses[run] += latent_costs(h[LATENT], d_latents, n, each * costs[1], each * costs[2])

            # Going back, each layer's activity is overwritten with the gradient at its input.
            for k in range(LAYERS - 1, -1, -1):
                d_weights = d_w[k, : (widths[k] + HEIGHT - 1) // HEIGHT * HEIGHT]
                product(d_weights, h[k].T, h[k + 1], d_weights, None, None, WIDTH)
                product(d_w[k, width:], ones, h[k + 1], d_w[k, width], None, None, WIDTH)
                back = transposed[k, : widths[k + 1]]
                if k == LATENT:
                    product(h[k], h[k + 1], back, d_latents, None, None, WIDTH)
                elif k > 0:
                    product(h[k], h[k + 1], back, None, floors[k], h[k], WIDTH)
        losses[run] += collect(halves, gradients, run, widths, d_w, costs[3])
    return losses


@in_place
def spread(
    halves: tuple[Array, Array], run: int, widths: Array, w: Array, transposed: Array
) -> None:
    """Copy a run's two vectors of parameters into the layers."""
    at = 0
    for k in range(LAYERS):
        vector, fan_in, fan_out = halves[k // LATENT][run], widths[k], widths[k + 1]
        at = 0 if k == LATENT else at
        for j in range(fan_out):
            for i in range(fan_in):
                w[k, i, j] = transposed[k, j, i] = vector[at + j * fan_in + i]
            w[k, -1, j] = vector[at + fan_out * fan_in + j]
        at += fan_out * (fan_in + 1)


@in_place
def collect(
    halves: tuple[Array, Array],
    gradients: tuple[Array, Array],
    run: int,
    widths: Array,
    d_w: Array,
    cost: np.float32,
) -> np.float32:
    """Undo `spread` for the gradient, and add that of the weight cost, which is returned."""
    at, total = 0, ZERO
    for k in range(LAYERS):
        d_vector, fan_in, fan_out = gradients[k // LATENT][run], widths[k], widths[k + 1]
        at = 0 if k == LATENT else at
        for j in range(fan_out):
            for i in range(fan_in):
                d_vector[at + j * fan_in + i] = d_w[k, i, j]
            d_vector[at + fan_out * fan_in + j] = d_w[k, -1, j]
        at += fan_out * (fan_in + 1)
    for half in range(2):
        vector, d_vector = halves[half][run], gradients[half][run]
        for i in range(len(vector)):
            total += vector[i] * vector[i]
            d_vector[i] += (cost + cost) * vector[i]
    return cost * total


@in_place
def reconstruction_cost(output: Array, target: Array, n: int, cost: np.float32) -> np.float32:
    """The cost of the first `n` samples' squared errors. `output` becomes its gradient."""
    total, used = ZERO, n * output.shape[1]
    for i in range(used):
        error = output.flat[i] - target.flat[i]
        total += error * error
        output.flat[i] = (cost + cost) * error
    for i in range(used, output.size):
        output.flat[i] = 0
    return cost * total


@in_place
def latent_costs(
    latents: Array, d_latents: Array, n: int, activity: np.float32, negativity: np.float32
) -> np.float32:
    """The cost of the first `n` samples' energy and negativity. Writes its gradient."""
    total, used = ZERO, n * latents.shape[1]
    for i in range(used):
        z = latents.flat[i]
        quadratic, linear = activity * z, (-negativity if z < ZERO else ZERO)
        total += (quadratic + linear) * z
        d_latents.flat[i] = quadratic + quadratic + linear
    for i in range(used, latents.size):
        d_latents.flat[i] = 0
    return total
