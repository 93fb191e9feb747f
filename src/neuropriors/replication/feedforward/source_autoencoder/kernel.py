"""The source autoencoder's loss and gradient on a CPU, in one compiled pass.

`autoencoder.loss` is the definition. Here the encoder and the decoder are one chain of six layers,
each padded with zeros to the same number of whole vectors. The products are faster if that width
is known when they are compiled, so it travels as the length of a tuple, which is part of its type.
"""

from functools import cache
from itertools import pairwise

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
BLOCK = 64  # samples that go forwards and backwards together, while they are in cache
WIDTH = 16 // LANES  # vectors in a tile
ZERO = np.float32(0)

Width = tuple[int, ...]


def loss_and_gradient(
    parameters: Parameters, sizes: Sizes, costs: Costs, sources: Array, picks: Array
) -> tuple[Tensor, Parameters]:
    """Each run's loss and gradient on its own minibatch, `sources[picks[run]]`."""
    halves = parameters["encoder"].numpy(), parameters["decoder"].numpy()
    encoders, decoders = gradients = np.empty_like(halves[0]), np.empty_like(halves[1])
    losses = all_runs(halves, gradients, sources, picks, np.array(costs, "f4"), *layout(sizes))
    tensors = {"encoder": torch.from_numpy(encoders), "decoder": torch.from_numpy(decoders)}
    return torch.from_numpy(losses), tensors


@cache
def layout(sizes: Sizes) -> tuple[Array, tuple[Array, Array], Width, Width]:
    """The layers' widths; each parameter's place in `w` and in `transposed`; two constant sizes."""
    widths = sizes.encoder + sizes.decoder[1:]
    width = padded.py_func(max(widths))
    grid = np.arange(LAYERS * (width + 1) * width, dtype=np.uint32).reshape(LAYERS, -1, width)
    layers = [
        np.stack([np.append(weights, own[-1, :o]) for weights in (own[:i, :o].T, own[:o, :i])])
        for own, (i, o) in zip(grid, pairwise(widths), strict=True)
    ]
    places = np.hstack(layers[:LATENT]), np.hstack(layers[LATENT:])
    return np.array(widths), places, (0,) * width, (0,) * sizes.sources


@kernel
def all_runs(
    halves: tuple[Array, Array],
    gradients: tuple[Array, Array],
    sources: Array,
    picks: Array,
    costs: Array,
    widths: Array,
    places: tuple[Array, Array],
    full: Width,
    outer: Width,
) -> Array:
    (runs, samples), width = picks.shape, len(full)
    # A layer has a row for each input, and then its biases.
    w = shaped(aligned(LAYERS * (width + 1) * width), (LAYERS, width + 1, width))
    d_w = shaped(aligned(w.size), (LAYERS, width + 1, width))
    transposed = shaped(aligned(w.size), (LAYERS, width + 1, width))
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
        for half in range(2):
            spread(halves[half][run], places[half], w, transposed)
        d_w.fill(0)
        for first in range(0, samples, BLOCK):
            n = min(BLOCK, samples - first)
            for sample in range(n):
                row = picks[run, np.uintp(first + sample)]
                for i in range(len(outer)):
                    h[0, sample, i] = sources[row, i]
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
        for half in range(2):
            vector, d_vector = halves[half][run], gradients[half][run]
            losses[run] += collect(vector, d_vector, places[half], d_w, costs[3])
    return losses


@in_place
def spread(vector: Array, places: Array, w: Array, transposed: Array) -> None:
    """Copy a vector of parameters into the layers."""
    for i in range(len(vector)):
        w.flat[places[0, i]] = transposed.flat[places[1, i]] = vector[i]


@in_place
def collect(vector: Array, d_vector: Array, places: Array, d_w: Array, cost: np.float32) -> float:
    """Undo `spread` for the gradient, and add that of the weight cost, which is returned."""
    total = ZERO
    for i in range(len(vector)):
        total += vector[i] * vector[i]
        d_vector[i] = d_w.flat[places[0, i]] + (cost + cost) * vector[i]
    return float(cost * total)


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
