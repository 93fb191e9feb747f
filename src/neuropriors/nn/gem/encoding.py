"""Swap a model's linear layers for layers generated from one genome, and back."""

import copy
from collections.abc import Mapping, Sequence

import torch
from torch import nn

from neuropriors.errors import InputError
from neuropriors.nn.gem.checks import (
    check_genome,
    check_memory,
    checked_grids,
    linear_layers,
    neuron_counts,
)
from neuropriors.nn.gem.identities import FreeIdentity, Grid, Identity, SpatialIdentity
from neuropriors.nn.gem.layers import BasisLinear, GemLinear, GeneratedLinear

WIDTH = 0.3


def encode(
    model: nn.Module,
    kind: str,
    genes: int,
    *,
    learn_readout: bool = True,
    learn_gaussians: bool = True,
    shared_rule: bool = True,
    grids: Sequence[Grid | None] | None = None,
    width: float = WIDTH,
) -> nn.Module:
    """Replace each `nn.Linear` of `model`, in place, by a layer generated from one genome.

    The genome is drawn afresh from PyTorch's generator, so trained weights are not kept. Other
    layers stay as they are, and so does the whole model if `InputError` is raised.

    Args:
        model: For `gem` and `sgem`, its linear layers must chain in the order of their definition.
        kind: `gem` learns each neuron's genes; `sgem` learns where in a layer each gene is
            expressed; `random_basis` learns a mixture of fixed random weights and biases.
        genes: The number of genes, or of basis vectors.
        learn_readout: Whether the output neurons' genes are learned, or stay random.
        learn_gaussians: Whether `sgem` learns its genes' centres and widths.
        shared_rule: One rule matrix for all layers, or one for each.
        grids: For `sgem`, the (rows, columns) of each layer of neurons from input to output, or
            None for a layer with no place in space. By default all but the output are square.
        width: The first σ of `sgem`'s genes, exp(-distance² / σ²), on a sheet that is 2 wide.

    >>> model = nn.Sequential(nn.Linear(784, 64), nn.ReLU(), nn.Linear(64, 10))
    >>> count_parameters(model), count_parameters(encode(model, "sgem", genes=20))
    (50890, 794)
    """
    check_genome(kind, genes, width)
    named = linear_layers(model)
    layers = list(named.values())
    if grids is not None and kind != "sgem":
        raise InputError(f"Only 'sgem' places neurons on grids. Leave grids out for {kind!r}.")

    if kind == "random_basis":
        generated: Sequence[GeneratedLinear] = _from_basis(layers, int(genes))
    else:
        sizes = neuron_counts(named)
        sheets = checked_grids(sizes, grids) if kind == "sgem" else [None] * len(sizes)
        entries = int(genes) * (sum(sizes) + int(genes) * (1 if shared_rule else len(layers)))
        check_memory(f"A genome of {genes:,} genes", entries * layers[0].weight.itemsize)
        identities: list[Identity] = []
        for index, (neurons, grid) in enumerate(zip(sizes, sheets, strict=True)):
            learned = learn_readout or index < len(layers)
            identities.append(
                FreeIdentity(neurons, genes, learned)
                if grid is None
                else SpatialIdentity(grid, genes, width, learned and learn_gaussians)
            )
        generated = _from_genes(layers, identities, genes, shared_rule)
    return _swap(model, dict(zip(layers, generated, strict=True)))


def to_dense(model: nn.Module) -> nn.Module:
    """A copy of an encoded model with plain `nn.Linear` layers that hold its generated weights."""
    dense: dict[int, nn.Module] = {}
    for layer in model.modules():
        if isinstance(layer, GeneratedLinear):
            plain = nn.Linear(layer.in_features, layer.out_features, bias=False, device="meta")
            plain.weight = nn.Parameter(layer.weight.detach())
            if layer.bias is not None:
                plain.bias = nn.Parameter(layer.bias.detach().clone())
            dense[id(layer)] = plain.train(layer.training)
    # deepcopy takes what its memo holds as already copied, so the genome is never duplicated.
    return copy.deepcopy(model, dense)


def count_parameters(model: nn.Module) -> int:
    """How many numbers the model learns. What layers share counts once; what is fixed, never."""
    return sum(parameter.numel() for parameter in model.parameters() if parameter.requires_grad)


def _from_genes(
    layers: Sequence[nn.Linear], identities: Sequence[Identity], genes: int, shared_rule: bool
) -> list[GemLinear]:
    like = layers[0].weight
    for identity in identities:
        identity.to(like)

    def new_rule() -> nn.Parameter:
        return nn.Parameter(torch.randn(genes, genes).to(like))

    rules = [new_rule()] * len(layers) if shared_rule else [new_rule() for _ in layers]
    generated = list(map(GemLinear, layers, identities, rules, identities[1:]))
    if not like.is_meta and not all(layer.scale.isfinite() for layer in generated):
        raise InputError(
            "These genes give every connection of a layer the same weight. Choose a width between "
            "the spacing of the grid and the side of the sheet, which is 2."
        )
    return generated


def _from_basis(layers: Sequence[nn.Linear], genes: int) -> list[BasisLinear]:
    dense_bytes = sum(tensor.nbytes for layer in layers for tensor in layer.parameters())
    check_memory(f"A random basis of {genes:,} vectors", genes * dense_bytes)
    # The first network is the first basis vector, which is an ordinary initialisation.
    coefficients = nn.Parameter(torch.eye(1, genes)[0].to(layers[0].weight))
    return [BasisLinear(layer, coefficients) for layer in layers]


def _swap(model: nn.Module, replacements: Mapping[nn.Module, nn.Module]) -> nn.Module:
    """Put each replacement wherever its layer is used. A bare layer can only be returned."""
    for old, new in replacements.items():
        new.train(old.training)
    for name, module in list(model.named_modules(remove_duplicate=False)):
        if name and module in replacements:
            model.set_submodule(name, replacements[module])
    return replacements.get(model, model)
