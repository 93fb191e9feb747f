"""What `encode` and `load_state_dict` refuse, and why. Nothing here changes the model."""

import math
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import psutil
import torch
from torch import Tensor, nn

from neuropriors.errors import InputError
from neuropriors.nn.gem.identities import Grid, SpatialIdentity
from neuropriors.nn.gem.layers import Convolution, Dense, GeneratedLayer, fans
from neuropriors.nn.modules import check_choice


def _is_count(value: object, least: int = 1) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= least


def check_genome(kind: str, genes: int, width: float, seed: int | None) -> None:
    check_choice("kind", kind, ["gem", "sgem", "random_basis"])
    if not _is_count(genes):
        raise InputError(f"genes must be a whole number, at least 1, not {genes!r}.")
    if not (isinstance(width, Real) and 0 < width < math.inf):
        raise InputError(f"width must be a positive number, not {width!r}. The sheet is 2 wide.")
    if seed is not None and not _is_count(seed, least=0):
        raise InputError(f"seed must be a whole number, at least 0, or None, not {seed!r}.")


def check_not_distributed(model: nn.Module) -> None:
    if any(isinstance(part, nn.parallel.DistributedDataParallel) for part in model.modules()):
        raise InputError(
            "DistributedDataParallel would not train the new layers. Encode or load the model "
            "first, and then wrap it."
        )


def neuron_counts(chains: Sequence[Sequence[Dense]]) -> list[int]:
    """The size of each layer of neurons: a chain at a time, from its input to its output."""
    return [n for chain in chains for n in (fans(chain[0])[0], *(fans(x)[1] for x in chain))]


def _automatic_grids(chains: Sequence[Sequence[Dense]]) -> list[Grid]:
    """The squarest grids. A kernel keeps its width, with each channel below the last."""
    grids = []
    for chain in chains:
        own = []
        for neurons in neuron_counts([chain]):
            rows = max(n for n in range(1, math.isqrt(neurons) + 1) if neurons % n == 0)
            own.append((rows, neurons // rows))
        if isinstance(chain[0], Convolution) and (columns := chain[0].kernel_size[-1]) > 1:
            own[0] = fans(chain[0])[0] // columns, columns
        grids += own
    return grids


def checked_grids(chains: Sequence[Sequence[Dense]], grids: Any) -> list[Grid | None]:
    """Each layer of neurons' grid: as given, or else automatic for all but the output."""
    sizes, automatic = neuron_counts(chains), _automatic_grids(chains)[:-1]
    way_out = f"Give rows and columns, such as grids={[*automatic, None]}, or grids='auto'."
    # One chain of linear layers is the paper's case, in which a layout is part of the model.
    if grids is None and len(chains) == 1 and not isinstance(chains[0][0], Convolution):
        for index, (rows, columns) in enumerate(automatic):
            if rows != columns:
                raise InputError(
                    f"Layer {index} has {sizes[index]} neurons, which fit no square grid. {way_out}"
                )
    if grids is None or (isinstance(grids, str) and grids == "auto"):
        return [*automatic, None]
    if isinstance(grids, str) or not isinstance(grids, Sequence) or len(grids) != len(sizes):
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
    limit = psutil.virtual_memory().total / 2
    if size_in_bytes > limit:
        raise InputError(
            f"{what} would take {size_in_bytes / 1e9:,.1f} GB, and the limit is half of this "
            f"machine's memory, {limit / 1e9:,.1f} GB. Use fewer genes or smaller layers."
        )


def check_state(model: nn.Module, state: Mapping[str, Any], prefix: str, *_: Any) -> None:
    """Before anything is loaded, refuse a state whose shapes fit although its genome doesn't."""
    first_keys: dict[Tensor, str] = {}
    for name, module in model.named_modules(prefix=prefix[:-1], remove_duplicate=False):
        if isinstance(module, SpatialIdentity) and f"{name}._extra_state" in state:
            module.set_extra_state(state[f"{name}._extra_state"])
        if isinstance(module, GeneratedLayer):
            for key, tensor in [*module.named_parameters(name), *module.named_buffers(name)]:
                first = first_keys.setdefault(tensor, key) if key in state else key
                if first != key and _differ(state[first], state[key]):
                    raise InputError(
                        f"This model shares {first!r} and {key!r}, but they differ in the state. "
                        "Encode it with the shared_rule and chain that it was trained with."
                    )


def _differ(one: Tensor, other: Tensor) -> bool:
    is_comparable = one.shape == other.shape and not one.is_meta
    return is_comparable and not torch.allclose(one, other.to(one), 0, 0, equal_nan=True)
