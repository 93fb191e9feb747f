"""Autoencoders of the range paper (App. G), stacked over runs: of sources, and a small QLAE.

The encoder and the decoder are each a perceptron with two hidden ReLU layers and a linear output.
A perceptron's parameters are one vector: each layer's weights, row by row, and then its biases.
`loss` is the definition. On a CPU, `gradient` uses its compiled form, in autoencoder_kernel.py.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import layer_norm

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.training.autoencoder_kernel import GAIN, loss_and_gradient
from neuropriors.replication.training.ensemble import Gradient, Parameters, autograd

HALVES = "encoder", "decoder"


@dataclass(frozen=True)
class Sizes:
    """The widths of the input, of every hidden layer and of the bottleneck.

    With `levels` it is a QLAE: its input is amplified, a layer norm comes before each ReLU, and
    each latent is rounded to that many levels.
    """

    sources: int
    hidden: int
    latents: int
    levels: int = 0

    @property
    def encoder(self) -> tuple[int, ...]:
        return self.sources, self.hidden, self.hidden, self.latents

    @property
    def decoder(self) -> tuple[int, ...]:
        return self.encoder[::-1]


class Costs(NamedTuple):
    """The weight of each term of the loss."""

    reconstruction: float
    activity: float = 0
    negativity: float = 0
    weights: float = 0


def initialise(sizes: Sizes, scale: float | None, rng: np.random.Generator) -> Arrays:
    """One run, as `torch.nn.Linear` draws it, or with Gaussian weights of sd scale/sqrt(fan-in)."""

    def layer(fan_in: int, fan_out: int) -> Array:
        shape = fan_in, fan_out
        weights = rng.normal(0, scale, shape) if scale else rng.uniform(-1, 1, shape).T
        return np.append(weights, rng.uniform(-1, 1, fan_out)) / np.sqrt(fan_in)

    return {
        half: np.concatenate([layer(*shape) for shape in pairwise(getattr(sizes, half))])
        for half in HALVES
    }


def part_sizes(widths: tuple[int, ...]) -> list[int]:
    """How many entries of a perceptron's vector are each layer's weights, and then its biases."""
    return [size for fan_in, fan_out in pairwise(widths) for size in (fan_out * fan_in, fan_out)]


def quantise(latents: Tensor, levels: int) -> Tensor:
    """Squash into [-1, 1] and round to evenly spaced levels; the gradient ignores the rounding.

    >>> quantise(torch.tensor([-9.0, 0.1, 0.7]), levels=3).tolist()
    [-1.0, 0.0, 1.0]
    """
    squashed = torch.tanh(latents)
    step = 2 / (levels - 1)
    rounded = torch.round((squashed.detach() + 1) / step) * step - 1
    return rounded + (squashed - squashed.detach())


def perceptron(vectors: Tensor, widths: tuple[int, ...], x: Tensor, norm: bool = False) -> Tensor:
    """Apply each run's vector of parameters to its inputs `x`, runs x samples x features."""
    parts = vectors.split(part_sizes(widths), dim=1)
    for layer, (weights, biases) in enumerate(zip(parts[::2], parts[1::2], strict=True)):
        if layer:
            x = (layer_norm(x, x.shape[-1:]) if norm else x).relu()
        x = torch.baddbmm(biases[:, None], x, weights.unflatten(1, (-1, x.shape[-1])).mT)
    return x


def autoencode(parameters: Parameters, sizes: Sizes, sources: Tensor) -> tuple[Tensor, Tensor]:
    """The latents and the reconstruction of `sources`, all runs x samples x features."""
    if sizes.levels:
        drives = perceptron(parameters["encoder"], sizes.encoder, float(GAIN) * sources, norm=True)
        latents = quantise(drives, sizes.levels)
    else:
        latents = perceptron(parameters["encoder"], sizes.encoder, sources)
    return latents, perceptron(parameters["decoder"], sizes.decoder, latents, sizes.levels > 0)


def loss(parameters: Parameters, sizes: Sizes, costs: Costs, sources: Tensor) -> Tensor:
    """Each run's loss. The weight term is a sum, biases included; the others are means."""
    latents, reconstruction = autoencode(parameters, sizes, sources)
    return (
        costs.reconstruction * (reconstruction - sources).square().mean(dim=(1, 2))
        + costs.activity * latents.square().mean(dim=(1, 2))
        + costs.negativity * (-latents).relu().mean(dim=(1, 2))
        + costs.weights * sum(vectors.square().sum(dim=1) for vectors in parameters.values())
    )


def gradient(sizes: Sizes, costs: Costs, table: Tensor, picks: Iterator[Array]) -> Gradient:
    """What `ensemble.fit` needs to descend `loss`. At each step, a run `picks` rows of `table`."""
    if not table.is_cpu:
        batches = (table[torch.from_numpy(rows).long()] for rows in picks)
        return autograd(lambda parameters, _: loss(parameters, sizes, costs, next(batches)))
    widths = np.array(sizes.encoder + sizes.decoder[1:])
    problem = widths, sizes.levels, np.array(costs, np.float32), table.contiguous().numpy()
    gradients: Parameters = {}

    def compiled(parameters: Parameters, step: int) -> tuple[Tensor, Parameters]:
        if not gradients:
            gradients.update({half: torch.empty_like(parameters[half]) for half in HALVES})
        w, d_w = (tuple(own[half].numpy() for half in HALVES) for own in (parameters, gradients))
        return torch.from_numpy(loss_and_gradient(w, next(picks), d_w, problem)), gradients

    return compiled
