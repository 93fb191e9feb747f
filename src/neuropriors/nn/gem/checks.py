"""What `encode` refuses, and why. Nothing here changes the model."""

import math
import os
from collections.abc import Mapping, Sequence
from itertools import pairwise
from numbers import Integral, Real

from torch import nn

from neuropriors.errors import InputError, did_you_mean
from neuropriors.nn.gem.identities import Grid
from neuropriors.nn.gem.layers import GeneratedLinear

KINDS = ("gem", "sgem", "random_basis")


def _is_count(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= 1


def check_genome(kind: str, genes: int, width: float) -> None:
    if kind not in KINDS:
        raise InputError(
            f"Unknown kind {kind!r}; the kinds are {', '.join(KINDS)}. "
            + did_you_mean(str(kind), KINDS)
        )
    if not _is_count(genes):
        raise InputError(f"genes must be a whole number, at least 1, not {genes!r}.")
    if not (isinstance(width, Real) and 0 < width < math.inf):
        raise InputError(f"width must be a positive number, not {width!r}. The sheet is 2 wide.")


def linear_layers(model: nn.Module) -> dict[str, nn.Linear]:
    """The layers to encode, by name, in the order in which the model defines them.

    A subclass with a `forward` of its own computes something else, and counts as another layer.
    """
    if not isinstance(model, nn.Module):
        raise InputError(f"encode needs a torch.nn.Module, not a {type(model).__name__}.")
    if any(isinstance(module, GeneratedLinear) for module in model.modules()):
        raise InputError("The model is already encoded. To encode it anew, use to_dense(model).")
    layers = {
        name: module
        for name, module in model.named_modules()
        if isinstance(module, nn.Linear) and type(module).forward is nn.Linear.forward
    }
    if not layers:
        raise InputError(
            f"The model ({type(model).__name__}) has no nn.Linear layer, "
            "and only those can be encoded."
        )
    for name, layer in layers.items():
        if layer.in_features == 0 or layer.out_features == 0:
            raise InputError(
                f"Linear layer {name!r} is {layer.in_features} -> {layer.out_features} and has no "
                "weights. If it is lazy, pass one batch through the model first."
            )
    return layers


def neuron_counts(layers: Mapping[str, nn.Linear]) -> list[int]:
    """The size of each layer of neurons, from the input to the output."""
    for (earlier, sender), (later, receiver) in pairwise(layers.items()):
        if sender.out_features != receiver.in_features:
            raise InputError(
                f"The layer sizes don't chain: {earlier!r} has {sender.out_features} outputs, but "
                f"the next linear layer, {later!r}, has {receiver.in_features} inputs. Define the "
                "layers in the order of their use, or encode each chain of layers on its own."
            )
    first, *_ = layers.values()
    return [first.in_features, *(layer.out_features for layer in layers.values())]


def _squarest_grid(neurons: int) -> Grid:
    rows = max(n for n in range(1, math.isqrt(neurons) + 1) if neurons % n == 0)
    return rows, neurons // rows


def checked_grids(sizes: Sequence[int], grids: Sequence[Grid | None] | None) -> list[Grid | None]:
    """Each layer's grid: as given, or else square for every layer but the output."""
    squarest = [_squarest_grid(neurons) for neurons in sizes[:-1]]
    way_out = f"Give each layer's rows and columns, such as grids={[*squarest, None]}."
    if grids is None:
        for index, (rows, columns) in enumerate(squarest):
            if rows != columns:
                raise InputError(
                    f"Layer {index} has {sizes[index]} neurons, which fit no square grid. {way_out}"
                )
        return [*squarest, None]
    if not isinstance(grids, Sequence) or len(grids) != len(sizes):
        raise InputError(
            f"grids needs an entry for each of the {len(sizes)} layers of neurons "
            f"({'-'.join(map(str, sizes))}), but is {grids!r}. {way_out}"
        )
    for index, (grid, neurons) in enumerate(zip(grids, sizes, strict=True)):
        is_pair = isinstance(grid, Sequence) and len(grid) == 2 and all(map(_is_count, grid))
        if grid is not None and not (is_pair and math.prod(grid) == neurons):
            raise InputError(
                f"Layer {index} has {neurons} neurons, which don't fit the grid {grid!r}. {way_out}"
            )
    return [None if grid is None else (int(grid[0]), int(grid[1])) for grid in grids]


def check_memory(what: str, size_in_bytes: int) -> None:
    """Refuse a genome that would take more than half of the machine's memory."""
    limit = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2
    if size_in_bytes > limit:
        raise InputError(
            f"{what} would take {size_in_bytes / 1e9:,.1f} GB, and the limit is half of this "
            f"machine's memory, {limit / 1e9:,.1f} GB. Use fewer genes or smaller layers."
        )
