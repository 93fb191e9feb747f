"""Swap a model's layers for layers generated from one genome, and back; and count both."""

import copy
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from torch import Tensor, nn

from neuropriors.errors import InputError
from neuropriors.nn.gem.checks import (
    check_genome,
    check_not_distributed,
    checked_grids,
    neuron_counts,
)
from neuropriors.nn.gem.genome import Genome, forget, generate_layers, install
from neuropriors.nn.gem.identities import Grid
from neuropriors.nn.gem.layers import Dense, GeneratedLayer
from neuropriors.nn.gem.selection import choose_layers, find_chains, obstacles
from neuropriors.nn.modules import Names, check_model, layers_within, sublayers

if TYPE_CHECKING:
    import pandas as pd

WIDTH = 0.3
# A toy may gain this many parameters unasked, so that its stored state loads as it always has.
NEGLIGIBLE_GROWTH = 100


def encode(
    model: nn.Module,
    kind: str,
    genes: int,
    *,
    include: Names | None = None,
    exclude: Names = (),
    convolutions: bool = False,
    chain: bool = True,
    learn_readout: bool = True,
    learn_gaussians: bool = True,
    shared_rule: bool = True,
    grids: Sequence[Grid | None] | str | None = None,
    width: float = WIDTH,
    allow_larger: bool = False,
    seed: int | None = None,
) -> nn.Module:
    """Replace a model's linear layers, in place, by layers generated from one genome.

    These are `nn.Linear` and Hugging Face's `Conv1D`. The genome is drawn afresh, so trained
    weights are not kept. Frozen layers, tied weights and layers of other types stay as they are,
    and `summary` names them. The whole model stays as it is if `InputError` is raised.

    Parameters
    ----------
    model : torch.nn.Module
        Any model.
    kind : {"gem", "sgem", "random_basis"}
        `gem` learns each neuron's genes; `sgem` learns where in a layer each gene is expressed;
        `random_basis` learns a mixture of fixed random weights and biases.
    genes : int
        The number of genes, or of basis vectors.
    include : str or list of str, optional
        Names from `model.named_modules()`, or patterns such as ``"blocks.*.mlp"``. A name covers
        all that its module contains. By default every layer is included. A convolution or a tied
        layer that is itself named is always encoded, and loses its tie.
    exclude : str or list of str, optional
        Names or patterns of what to leave as it is.
    convolutions : bool
        Whether to encode convolutions too, with a kernel's channels and offsets as its input
        neurons. This is our extension of the paper.
    chain : bool
        Whether to take a model whose linear layers all chain by size for a perceptron, in which
        each shares its output neurons with the next. In any other model, layers share neurons only
        if they follow each other in an `nn.Sequential`.
    learn_readout : bool
        Whether the genes of the last encoded layer's outputs are learned, or stay random.
    learn_gaussians : bool
        Whether `sgem` learns its genes' centres and widths.
    shared_rule : bool
        One rule matrix for all layers, or one for each.
    grids : list of (int, int) or None, or "auto", optional
        For `sgem`, the rows and columns of each layer of neurons from input to output, or None for
        a layer with free genes, as in `gem`. ``(1, n)`` is a line. "auto" takes the squarest grids
        for all but the output. So does the default, except that a single chain of linear layers
        must then be square.
    width : float
        The first σ of `sgem`'s genes, exp(-distance² / σ²), on a sheet that is 2 wide.
    allow_larger : bool
        Whether the model may gain learned parameters. Otherwise a gain of over 100 is refused.
    seed : int, optional
        Seeds the genome. By default it comes from PyTorch's generator, as a new layer's weights do.

    Returns
    -------
    torch.nn.Module
        `model` itself, or its replacement if it is a bare layer.

    Examples
    --------
    >>> model = nn.Sequential(nn.Linear(784, 64), nn.ReLU(), nn.Linear(64, 10))
    >>> count_parameters(model), count_parameters(encode(model, "sgem", genes=20, seed=0))
    (50890, 794)
    """
    check_model(model)
    check_not_distributed(model)
    check_genome(kind, genes, width, seed)
    layers = choose_layers(model, include, exclude, convolutions)
    if grids is not None and kind != "sgem":
        raise InputError(f"Only 'sgem' places neurons on grids. Leave grids out for {kind!r}.")
    names = find_chains(model, layers, chain)
    chains = [[layers[name] for name in run] for run in names]
    grids = grids if kind == "sgem" else [None] * len(neuron_counts(chains))
    genome = Genome(
        kind=kind,
        genes=int(genes),
        chains=names,
        grids=checked_grids(chains, grids),
        learn_readout=bool(learn_readout),
        learn_gaussians=bool(learn_gaussians),
        shared_rule=bool(shared_rule),
        width=float(width),
    )
    generated = generate_layers(genome, layers, seed)
    if not allow_larger:
        _check_size(model, generated)
    return install(model, genome, generated)


def to_dense(model: nn.Module) -> nn.Module:
    """A copy of an encoded model with PyTorch's own layers, which hold its generated weights.

    Parameters
    ----------
    model : torch.nn.Module
        It is left as it is.

    Returns
    -------
    torch.nn.Module
        A model that runs without neuropriors. What was frozen is frozen in it too.

    Examples
    --------
    >>> to_dense(encode(nn.Linear(64, 10), "gem", genes=3, seed=0))
    Linear(in_features=64, out_features=10, bias=True)
    """
    check_model(model)
    layers = [module for module in model.modules() if isinstance(module, GeneratedLayer)]
    # deepcopy takes what its memo holds as already copied, so the genome is never duplicated.
    dense = copy.deepcopy(model, {id(layer): _dense_layer(layer) for layer in layers})
    for module in dense.modules():
        forget(module)
    return dense


def count_parameters(model: nn.Module) -> int:
    """How many numbers a model learns.

    Parameters
    ----------
    model : torch.nn.Module
        Encoded or not.

    Returns
    -------
    int
        What layers share counts once; what is fixed, never.

    Examples
    --------
    >>> count_parameters(nn.Linear(3, 2))
    8
    """
    check_model(model)
    return sum(parameter.numel() for parameter in model.parameters() if parameter.requires_grad)


def summary(model: nn.Module) -> "pd.DataFrame":
    """Each layer's dense and learned parameters, and the weights that `encode` left alone.

    Parameters
    ----------
    model : torch.nn.Module
        Encoded or not.

    Returns
    -------
    pandas.DataFrame
        A row for each layer that has parameters: its name as `layer`, its `type`, whether it is
        `encoded`, the parameters that it has when `dense`, the numbers that it has `learned`, and
        those that it stores `fixed`, such as a random basis. What layers share counts for the
        first of them, so a column's sum is the model's. `left_alone` names the layer's matrices
        and kernels that are not encoded, and the `reason` says why.

    Examples
    --------
    >>> model = nn.Sequential(nn.Linear(64, 32), nn.ReLU(), nn.Linear(32, 10))
    >>> summary(encode(model, "gem", genes=4, exclude="2"))[["left_alone", "dense", "learned"]]
      left_alone  dense  learned
    0              2080      432
    1     weight    330      330
    """
    # Imported here, so that a job that only trains does not wait for it.
    import pandas as pd

    check_model(model)
    layers, reasons, rows = set(layers_within(model)), obstacles(model), []
    counted: set[Tensor] = set()
    for name, layer in model.named_modules():
        below = sublayers(layer)
        held = {key: p for key, p in layer.named_parameters() if key.split(".")[0] not in below}
        if layer not in layers or not held:
            continue
        is_encoded = isinstance(layer, GeneratedLayer)
        own = {*held.values(), *(layer.buffers() if is_encoded else ())} - counted
        counted |= own
        dense = layer.empty_dense().parameters() if isinstance(layer, GeneratedLayer) else own
        learned = sum(tensor.numel() for tensor in own if tensor.requires_grad)
        sizes = sum(map(Tensor.numel, dense)), learned, sum(map(Tensor.numel, own)) - learned
        left = "" if is_encoded else ", ".join(key for key, p in held.items() if p.dim() > 1)
        reason = reasons.get(layer, "it was not chosen") if left else ""
        rows.append((name, type(layer).__name__, is_encoded, *sizes, left, reason))
    columns = ["layer", "type", "encoded", "dense", "learned", "fixed", "left_alone", "reason"]
    return pd.DataFrame(rows, columns=columns)


def _dense_layer(layer: GeneratedLayer) -> Dense:
    dense, bias, is_learned = layer.empty_dense(), layer.bias, layer.has_learned_weights()
    dense.weight = nn.Parameter(layer.weight.detach(), is_learned)
    if bias is not None:
        is_learned = bias.requires_grad if isinstance(bias, nn.Parameter) else is_learned
        dense.bias = nn.Parameter(bias.detach().clone(), is_learned)
    return dense.train(layer.training)


def _check_size(model: nn.Module, generated: Mapping[Dense, GeneratedLayer]) -> None:
    replaced = {module for layer in generated for module in layer.modules()}
    kept = [p for m in model.modules() if m not in replaced for p in m.parameters(recurse=False)]
    before = count_parameters(model)
    after = count_parameters(nn.ModuleList([nn.ParameterList(kept), *generated.values()]))
    if after > before + NEGLIGIBLE_GROWTH:
        raise InputError(
            f"Encoding would make the model larger: {after:,} learned parameters for {before:,}. "
            "Use fewer genes, exclude small layers, or pass allow_larger=True."
        )
