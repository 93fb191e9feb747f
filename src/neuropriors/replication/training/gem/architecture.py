"""The experiments' multilayer perceptrons, and the plain definition of each."""

from dataclasses import dataclass
from itertools import pairwise
from math import isqrt
from typing import Literal

import torch
from torch import nn

from neuropriors.nn.gem.encoding import WIDTH, encode
from neuropriors.nn.gem.identities import Grid

ACTIVATIONS = {"relu": nn.ReLU(), "sigmoid": nn.Sigmoid(), "linear": nn.Identity()}
FIXED_BIAS_SPREAD = 0.5


@dataclass(frozen=True)
class Architecture:
    """Layer sizes from input to output, and `encode`'s arguments. The output has no activation."""

    sizes: tuple[int, ...]
    kind: str  # "direct", or a kind of genome
    genes: int = 0
    activation: Literal["relu", "sigmoid", "linear"] = "relu"
    learn_biases: bool = True  # if not, they are fixed draws, as in the authors' classifiers
    learn_readout: bool = True
    learn_gaussians: bool = True
    shared_rule: bool = True
    grids: tuple[Grid | None, ...] | None = None
    width: float = WIDTH

    @property
    def depth(self) -> int:
        """The number of weight matrices."""
        return len(self.sizes) - 1

    def activation_of(self, layer: int) -> str:
        """The activation that follows a layer of weights."""
        return self.activation if layer < self.depth - 1 else "linear"

    def grid(self, neurons: int) -> Grid:
        """The sheet of a layer of neurons that has Gaussian genes, where the input is layer 0."""
        side = isqrt(self.sizes[neurons])
        return (self.grids and self.grids[neurons]) or (side, side)


def build(architecture: Architecture, seed: int) -> nn.Sequential:
    """One untrained network. Linear layer l is module 2 l, with activations in between."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        model = nn.Sequential()
        for inputs, outputs in pairwise(architecture.sizes):
            layer = nn.Linear(inputs, outputs)
            if not architecture.learn_biases:
                layer.bias.requires_grad_(False).normal_(std=FIXED_BIAS_SPREAD)
            model.extend([layer, ACTIVATIONS[architecture.activation]])
        if architecture.kind != "direct":
            encode(
                model,
                architecture.kind,
                architecture.genes,
                learn_readout=architecture.learn_readout,
                learn_gaussians=architecture.learn_gaussians,
                shared_rule=architecture.shared_rule,
                grids=architecture.grids,
                width=architecture.width,
                allow_larger=True,  # sweeps over the genes go past the dense size on purpose
            )
    del model[-1]
    return model
