"""The experiments' multilayer perceptrons: PyTorch's layers, encoded as a user's would be."""

from collections.abc import Sequence
from itertools import chain, pairwise
from typing import Any

import torch
from numpy.random import Generator
from torch import Tensor, nn

from neuropriors.arrays import Array
from neuropriors.nn.gem.encoding import encode
from neuropriors.replication.training.ensemble import Parameters, find_device

Layer = Any  # an nn.Linear, or the generated layer that stands for one

FIXED_BIAS_SPREAD = 0.5


def build(
    sizes: Sequence[int],
    kind: str,
    genes: int,
    random: Generator,
    device: str = "cpu",
    activation: type[nn.Module] = nn.ReLU,
    learn_biases: bool = True,
    **options: Any,
) -> nn.Sequential:
    """An untrained network, whose modules are linear layers with an activation between each two.

    `kind` is "direct", or goes to `encode` with `genes` and the `options`. Biases that are not
    learned are fixed draws, as in the authors' classifiers.
    """
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(int(random.integers(2**63)))
        network = nn.Sequential()
        for inputs, outputs in pairwise(sizes):
            layer = nn.Linear(inputs, outputs)
            if not learn_biases:
                layer.bias.requires_grad_(False).normal_(std=FIXED_BIAS_SPREAD)
            network.extend([layer, activation()])
        if kind != "direct":
            # Sweeps over the genes go past the dense size on purpose.
            encode(network, kind, genes, allow_larger=True, **options)
    del network[-1]
    for module in network.to(find_device(device)):
        # A cycle, which would hold every random basis until the garbage collector ran.
        vars(module).pop("peers", None)
    return network


def layers(network: nn.Sequential) -> list[Layer]:
    """The linear ones."""
    return [*network][::2]


def identities(network: nn.Sequential) -> list[Any]:
    """The module that holds the genes of each layer of neurons, from the input on."""
    return [layers(network)[0].pre, *(layer.post for layer in layers(network))]


def tensors(network: nn.Module) -> Parameters:
    """All that the network holds, learned or not. What layers share has the first one's name."""
    return dict(chain(network.named_parameters(), network.named_buffers()))


def stored(tensor: Tensor) -> Array:
    """A copy, which later training leaves as it is."""
    return tensor.detach().cpu().numpy().copy()
