"""The weights of many networks at once, from their `networks.tensors` stacked on a first axis.

They are direct, or GEM or S-GEM with `encode`'s defaults.
"""

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from math import isqrt

import torch
from torch import Tensor

from neuropriors.nn.gem.identities import positions
from neuropriors.replication.training.ensemble import Parameters


def identity(stack: Parameters, module: str, neurons: int) -> Tensor:
    """X of a layer of neurons: networks x neurons x genes."""
    if f"{module}.expression" in stack:
        return stack[f"{module}.expression"]
    centre = torch.tanh(stack[f"{module}.centre"])
    precision = torch.exp(2 * stack[f"{module}.sharpness"])[:, None]
    places = positions(isqrt(neurons)).to(centre)[:, None]
    # An isotropic Gaussian is the product of one along the rows and one along the columns.
    down, across = (
        torch.exp(-precision * (places - at[:, None]).square()) for at in centre.unbind(-1)
    )
    return (down[:, :, None] * across[:, None]).flatten(1, 2)


def factors(stack: Parameters, sizes: Sequence[int]) -> list[list[Tensor]]:
    """For each layer, matrices whose product is its W: X and c O X'^T, or W alone."""
    names = range(0, 2 * len(sizes) - 2, 2)
    if "0.rule" not in stack:
        return [[stack[f"{name}.weight"].mT] for name in names]
    modules = "0.pre", *(f"{name}.post" for name in names)
    genes = [identity(stack, *each) for each in zip(modules, sizes, strict=True)]
    return [
        [pre, stack[f"{name}.scale"][:, None, None] * stack["0.rule"] @ post.mT]
        for name, (pre, post) in zip(names, pairwise(genes), strict=True)
    ]


def weights(stack: Parameters, sizes: Sequence[int]) -> list[Tensor]:
    """Each layer's W: networks x inputs x outputs."""
    return [reduce(torch.matmul, each) for each in factors(stack, sizes)]
