"""Swap a model's layers for layers generated from one genome, and back."""

import copy
import warnings
from collections.abc import Mapping, Sequence

from torch import nn

from neuropriors.errors import InputError
from neuropriors.nn.gem.checks import check_genome, checked_grids, neuron_counts
from neuropriors.nn.gem.genome import Genome, forget, generate_layers, install
from neuropriors.nn.gem.identities import Grid
from neuropriors.nn.gem.operations import Dense, GeneratedLayer
from neuropriors.nn.gem.selection import choose_layers, find_chains, is_frozen, whole_chain
from neuropriors.nn.gem.sizes import count_parameters
from neuropriors.nn.names import Names, check_model

WIDTH = 0.3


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
    """Replace each `nn.Linear` of a model, in place, by a layer generated from one genome.

    The genome is drawn afresh, so trained weights are not kept. Frozen layers and layers of other
    types stay as they are, and so does the whole model if `InputError` is raised. A model whose
    layers are all frozen, as for inference, gets a frozen genome into which to load a state.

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
        all that its module contains. By default every layer is included.
    exclude : str or list of str, optional
        Names or patterns of what to leave as it is.
    convolutions : bool
        Whether to encode convolutions too, with a kernel's channels and offsets as its input
        neurons. This is our extension of the paper. One that `include` names is always encoded.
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
        Whether the model may end with more learned parameters than it had.
    seed : int, optional
        Seeds the genome. By default it comes from PyTorch's generator, as a new layer's weights do.

    Returns
    -------
    torch.nn.Module
        `model` itself, or its replacement if it is a bare layer.

    Warns
    -----
    UserWarning
        If the genome has more parameters than the layers that it replaces, or a replaced weight
        was tied to another.

    Examples
    --------
    >>> model = nn.Sequential(nn.Linear(784, 64), nn.ReLU(), nn.Linear(64, 10))
    >>> count_parameters(model), count_parameters(encode(model, "sgem", genes=20, seed=0))
    (50890, 794)
    """
    check_genome(kind, genes, width, seed)
    layers = choose_layers(model, include, exclude, convolutions)
    if grids is not None and kind != "sgem":
        raise InputError(f"Only 'sgem' places neurons on grids. Leave grids out for {kind!r}.")
    names = find_chains(model, layers, chain)
    chains = [[layers[name] for name in run] for run in names]
    unplaced: list[Grid | None] = [None] * len(neuron_counts(chains))
    genome = Genome(
        kind=kind,
        genes=int(genes),
        chains=names,
        grids=checked_grids(chains, grids, whole_chain(model)) if kind == "sgem" else unplaced,
        learn_readout=bool(learn_readout),
        learn_gaussians=bool(learn_gaussians),
        shared_rule=bool(shared_rule),
        width=float(width),
    )
    generated = generate_layers(genome, layers, seed)
    if all(map(is_frozen, layers.values())):
        nn.ModuleList(generated.values()).requires_grad_(False)
    if not allow_larger:
        _warn_if_larger(generated)
    _warn_if_tied(model, layers)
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


def _dense_layer(layer: GeneratedLayer) -> Dense:
    dense, bias = layer.empty_dense(), layer.current_bias()
    is_learned = layer.has_learned_weights()
    dense.weight = nn.Parameter(layer.generate().detach(), is_learned)
    if bias is not None:
        is_own = isinstance(bias, nn.Parameter)
        dense.bias = nn.Parameter(
            bias.detach().clone(), bias.requires_grad if is_own else is_learned
        )
    return dense.train(layer.training)


def _warn_if_larger(generated: Mapping[Dense, GeneratedLayer]) -> None:
    before, after = (count_parameters(nn.ModuleList(x)) for x in (generated, generated.values()))
    if after > before:
        warnings.warn(
            f"Encoding makes the model larger: {after:,} learned parameters replace {before:,}. "
            "Use fewer genes or exclude small layers; summary(model) lists each layer's share.",
            stacklevel=3,
        )


def _warn_if_tied(model: nn.Module, layers: Mapping[str, Dense]) -> None:
    owners: dict[int, list[str]] = {}
    for name, module in model.named_modules():
        for parameter in module.parameters(recurse=False):
            owners.setdefault(id(parameter), []).append(name)
    for name, layer in layers.items():
        if others := [each for each in owners.get(id(layer.weight), []) if each != name]:
            warnings.warn(
                f"Encoding unties the weights of {name!r} from those of {others[0]!r}. "
                f"To keep the tie, pass exclude={[name, *others]}.",
                stacklevel=3,
            )
