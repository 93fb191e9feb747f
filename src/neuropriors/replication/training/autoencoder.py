"""The source autoencoder of the range paper (App. G.1), stacked over runs.

The encoder and the decoder are each a perceptron with two hidden ReLU layers and a linear output.
A perceptron's parameters are one vector: each layer's weights, row by row, and then its biases.

`loss` is the definition, and `loss_and_gradient` its compiled form for a CPU. The layers are too
narrow for BLAS or `products.product` to pay, so there activity is features x samples and the loops
are vectorised over samples. That needs the sum over a layer's width to be unrolled, so a width
travels as the length of a tuple, which is part of its type.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.training.ensemble import Parameters
from neuropriors.replication.training.kernel import kernel

Width = tuple[int, ...]

ZERO = np.float32(0)
# Activity is max(input, floor): a ReLU has a floor of 0, and a linear layer this one.
NO_FLOOR = np.float32(-np.inf)


@dataclass(frozen=True)
class Sizes:
    """The widths of the input, of every hidden layer and of the bottleneck."""

    sources: int
    hidden: int
    latents: int

    @property
    def encoder(self) -> tuple[int, ...]:
        return self.sources, self.hidden, self.hidden, self.latents

    @property
    def decoder(self) -> tuple[int, ...]:
        return self.encoder[::-1]


class Costs(NamedTuple):
    """The weight of each term of the loss."""

    reconstruction: float
    activity: float
    negativity: float
    weights: float


def initialise(sizes: Sizes, scale: float, rng: np.random.Generator) -> Arrays:
    """One run's parameters: Gaussian weights of sd `scale` / sqrt(fan-in), and uniform biases."""

    def draw(widths: tuple[int, ...]) -> Array:
        parts = []
        for fan_in, fan_out in pairwise(widths):
            parts.append(rng.normal(0, scale, fan_out * fan_in) / np.sqrt(fan_in))
            parts.append(rng.uniform(-1, 1, fan_out) / np.sqrt(fan_in))
        return np.concatenate(parts)

    return {"encoder": draw(sizes.encoder), "decoder": draw(sizes.decoder)}


def perceptron(vectors: Tensor, widths: tuple[int, ...], inputs: Tensor) -> Tensor:
    """Apply each run's vector of parameters to its inputs, runs x samples x features."""
    shapes = list(pairwise(widths))
    parts = vectors.split([size for i, o in shapes for size in (o * i, o)], dim=1)
    activity = inputs
    for layer, (fan_in, fan_out) in enumerate(shapes):
        weights, biases = parts[2 * layer].unflatten(1, (fan_out, fan_in)), parts[2 * layer + 1]
        activity = torch.baddbmm(
            biases[:, None], activity.relu() if layer else activity, weights.mT
        )
    return activity


def autoencode(parameters: Parameters, sizes: Sizes, sources: Tensor) -> tuple[Tensor, Tensor]:
    """The latents and the reconstruction of `sources`, all runs x samples x features."""
    latents = perceptron(parameters["encoder"], sizes.encoder, sources)
    return latents, perceptron(parameters["decoder"], sizes.decoder, latents)


def loss(parameters: Parameters, sizes: Sizes, costs: Costs, sources: Tensor) -> Tensor:
    """Each run's loss. The weight term is a sum, biases included; the others are means."""
    latents, reconstruction = autoencode(parameters, sizes, sources)
    return (
        costs.reconstruction * (reconstruction - sources).square().mean(dim=(1, 2))
        + costs.activity * latents.square().mean(dim=(1, 2))
        + costs.negativity * (-latents).relu().mean(dim=(1, 2))
        + costs.weights * sum(vectors.square().sum(dim=1) for vectors in parameters.values())
    )


def loss_and_gradient(
    parameters: Parameters, sizes: Sizes, costs: Costs, sources: Array, picks: Array
) -> tuple[Tensor, Parameters]:
    """Each run's loss and gradient on its own minibatch, `sources[picks[run]]`."""
    encoders, decoders = parameters["encoder"].numpy(), parameters["decoder"].numpy()
    widths = (0,) * sizes.sources, (0,) * sizes.hidden, (0,) * sizes.latents
    results = _all_runs(encoders, decoders, sources, picks, np.array(costs, np.float32), *widths)
    losses, encoder_gradients, decoder_gradients = map(torch.from_numpy, results)
    return losses, {"encoder": encoder_gradients, "decoder": decoder_gradients}


@kernel
def _all_runs(
    encoders: Array,
    decoders: Array,
    sources: Array,
    picks: Array,
    costs: Array,
    outer: Width,
    hidden: Width,
    inner: Width,
) -> tuple[Array, Array, Array]:
    runs, samples = picks.shape
    batch, output = _scratch(len(outer), samples), _scratch(len(outer), samples)
    latents, d_latents = _scratch(len(inner), samples), _scratch(len(inner), samples)
    encoding = _scratch(len(hidden), samples), _scratch(len(hidden), samples)
    decoding = _scratch(len(hidden), samples), _scratch(len(hidden), samples)
    losses = np.empty(runs, np.float32)
    d_encoders, d_decoders = np.empty_like(encoders), np.empty_like(decoders)

    for run in range(runs):
        for sample in range(samples):
            for source in range(len(outer)):
                batch[source, sample] = sources[picks[run, sample], source]
        encoder, decoder = encoders[run], decoders[run]
        d_encoder, d_decoder = d_encoders[run], d_decoders[run]

        _forward(encoder, batch, encoding, latents, outer, hidden)
        _forward(decoder, latents, decoding, output, inner, hidden)
        loss = _reconstruction_cost(output, batch, costs[0])
        _backward(decoder, latents, decoding, output, d_decoder, hidden, outer)
        _pull_back(decoder, decoding[0], d_latents, NO_FLOOR, hidden)
        loss += _latent_costs(latents, d_latents, costs[1], costs[2])
        _backward(encoder, batch, encoding, d_latents, d_encoder, hidden, inner)
        loss += _weight_cost(encoder, d_encoder, costs[3])
        losses[run] = loss + _weight_cost(decoder, d_decoder, costs[3])
    return losses, d_encoders, d_decoders


@kernel
def _scratch(features: int, samples: int) -> Array:
    """Zeros that start on a cache line, so that no vector straddles two."""
    memory = np.zeros(features * samples + 16, np.float32)
    start = (64 - memory.ctypes.data % 64) // 4
    return memory[start:][: features * samples].reshape(features, samples)


@kernel
def _layers(vector: Array, inputs: int, hidden: int) -> tuple[Array, Array, Array]:
    """A perceptron's vector, split into its three layers."""
    second = hidden * (inputs + 1)
    third = second + hidden * (hidden + 1)
    return vector[:second], vector[second:third], vector[third:]


@kernel
def _forward(
    vector: Array, x: Array, h: tuple[Array, Array], y: Array, inputs: Width, hidden: Width
) -> None:
    """Fill a perceptron's hidden activity `h` and its output `y`."""
    first, second, third = _layers(vector, len(inputs), len(hidden))
    _affine(first, x, h[0], ZERO, inputs)
    _affine(second, h[0], h[1], ZERO, hidden)
    _affine(third, h[1], y, NO_FLOOR, hidden)


@kernel
def _backward(
    vector: Array,
    x: Array,
    h: tuple[Array, Array],
    d_y: Array,
    d_vector: Array,
    hidden: Width,
    outputs: Width,
) -> None:
    """Fill `d_vector`, and overwrite `h` with the gradient at the input of each ReLU."""
    _, second, third = _layers(vector, len(x), len(hidden))
    d_first, d_second, d_third = _layers(d_vector, len(x), len(hidden))
    _layer_gradient(d_y, h[1], d_third)
    _pull_back(third, d_y, h[1], ZERO, outputs)
    _layer_gradient(h[1], h[0], d_second)
    _pull_back(second, h[1], h[0], ZERO, hidden)
    _layer_gradient(h[0], x, d_first)


@kernel
def _affine(layer: Array, x: Array, y: Array, floor: np.float32, inputs: Width) -> None:
    """y = max(W x + b, floor)."""
    fan_in, fan_out = len(inputs), len(y)
    for j in range(fan_out):
        row, bias = layer[j * fan_in :], layer[fan_out * fan_in + j]
        for sample in range(x.shape[1]):
            total = bias
            for i in range(fan_in):
                total += row[i] * x[i, sample]
            y[j, sample] = floor if total < floor else total


@kernel
def _pull_back(layer: Array, d_y: Array, x: Array, floor: np.float32, outputs: Width) -> None:
    """Overwrite x with W' d_y where x is above its floor, and with 0 elsewhere."""
    column = np.empty(len(outputs), np.float32)
    for i in range(len(x)):
        for j in range(len(outputs)):
            column[j] = layer[j * len(x) + i]
        for sample in range(x.shape[1]):
            total = ZERO
            for j in range(len(outputs)):
                total += column[j] * d_y[j, sample]
            x[i, sample] = ZERO if x[i, sample] <= floor else total


@kernel
def _layer_gradient(d_y: Array, x: Array, d_layer: Array) -> None:
    """d_W = d_y x' and d_b = d_y 1, in blocks of 2 x 2 so that each load serves two sums."""
    fan_in, fan_out = len(x), len(d_y)
    for j in range(0, fan_out, 2):
        # Where a width is odd, its last block repeats a row or a column.
        k = min(j + 1, fan_out - 1)
        for a in range(0, fan_in, 2):
            b = min(a + 1, fan_in - 1)
            d_j, d_k, x_a, x_b = d_y[j], d_y[k], x[a], x[b]
            ja = jb = ka = kb = ZERO
            for sample in range(len(d_j)):
                ja += d_j[sample] * x_a[sample]
                jb += d_j[sample] * x_b[sample]
                ka += d_k[sample] * x_a[sample]
                kb += d_k[sample] * x_b[sample]
            d_layer[j * fan_in + a], d_layer[j * fan_in + b] = ja, jb
            d_layer[k * fan_in + a], d_layer[k * fan_in + b] = ka, kb
    for j in range(fan_out):
        total = ZERO
        for sample in range(d_y.shape[1]):
            total += d_y[j, sample]
        d_layer[fan_out * fan_in + j] = total


@kernel
def _reconstruction_cost(output: Array, target: Array, cost: np.float32) -> np.float32:
    """The cost of the mean squared error; `output` is overwritten with its gradient."""
    y, s = output.ravel(), target.ravel()
    each, total = cost / np.float32(len(y)), ZERO
    for n in range(len(y)):
        error = y[n] - s[n]
        total += error * error
        y[n] = (each + each) * error
    return each * total


@kernel
def _latent_costs(
    latents: Array, d_latents: Array, activity: np.float32, negativity: np.float32
) -> np.float32:
    """The cost of the latents' energy and negativity; its gradient is added to `d_latents`."""
    z, d_z = latents.ravel(), d_latents.ravel()
    each, total = np.float32(1 / len(z)), ZERO
    for n in range(len(z)):
        quadratic, linear = activity * z[n], (-negativity if z[n] < ZERO else ZERO)
        total += (quadratic + linear) * z[n]
        d_z[n] += each * (quadratic + quadratic + linear)
    return each * total


@kernel
def _weight_cost(vector: Array, d_vector: Array, cost: np.float32) -> np.float32:
    """The cost of the squared parameters; its gradient is added to `d_vector`."""
    total = ZERO
    for n in range(len(vector)):
        total += vector[n] * vector[n]
        d_vector[n] += (cost + cost) * vector[n]
    return cost * total
