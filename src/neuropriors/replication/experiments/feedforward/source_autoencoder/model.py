"""The source autoencoder of the range paper (App. G.1), stacked over runs, in plain PyTorch.

The encoder and the decoder are each a perceptron with two hidden ReLU layers and a linear output.
A perceptron's parameters are one vector: each layer's weights, row by row, and then its biases.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.training.ensemble import Parameters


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
