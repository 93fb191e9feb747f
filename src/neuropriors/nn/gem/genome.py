"""A genome's description, and the layers that it puts into a model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import torch
from torch import Generator, nn

from neuropriors.errors import InputError
from neuropriors.nn.gem.checks import check_memory, check_state, neuron_counts
from neuropriors.nn.gem.identities import FreeIdentity, Grid, Identity, SpatialIdentity
from neuropriors.nn.gem.layers import Dense, GeneratedLayer, stand_in

# The attribute under which an encoded model lists its genomes.
RECORD = "_neuropriors_genomes"


@dataclass(frozen=True)
class Genome:
    """`encode`'s arguments, with its choices made: enough to build the same layers again."""

    kind: str
    genes: int
    chains: list[list[str]]  # layers by name; neighbours in a chain share an identity
    grids: list[Grid | None]  # one for each layer of neurons, a chain at a time
    learn_readout: bool
    learn_gaussians: bool
    shared_rule: bool
    width: float


def generate_layers(
    genome: Genome, layers: Mapping[str, Dense], seed: int | None
) -> dict[Dense, GeneratedLayer]:
    """A newly drawn replacement for each of the genome's layers. No model is changed."""
    device, random = torch.empty(0).device, None
    if seed is not None and device.type != "meta":
        random = Generator(device).manual_seed(int(seed))
    if genome.kind == "random_basis":
        generated = _from_basis(genome.genes, [*layers.values()], random)
    else:
        chains = [[layers[name] for name in chain] for chain in genome.chains]
        generated = _from_genes(genome, chains, random)
    if genome.shared_rule or genome.kind == "random_basis":
        for layer in (peers := list(generated.values())):
            layer.peers = peers
    return generated


def install(
    model: nn.Module, genome: Genome, replacements: Mapping[Dense, GeneratedLayer]
) -> nn.Module:
    """Put each replacement wherever its layer is used. A bare layer can only be returned."""
    for name, module in list(model.named_modules(remove_duplicate=False)):
        if name and module in replacements:
            model.set_submodule(name, replacements[module])
    model = replacements.get(model, model)
    if RECORD not in vars(model):
        model.register_load_state_dict_pre_hook(check_state)
    vars(model).setdefault(RECORD, []).append(genome)
    return model


def forget(module: nn.Module) -> None:
    """Take from a module what `install` left on it, so that it needs nothing of this package."""
    vars(module).pop(RECORD, None)
    for key, hook in list(module._load_state_dict_pre_hooks.items()):
        if getattr(hook, "hook", None) is check_state:
            del module._load_state_dict_pre_hooks[key]


def _from_genes(
    genome: Genome, chains: Sequence[Sequence[Dense]], random: Generator | None
) -> dict[Dense, GeneratedLayer]:
    genes, like, sizes = genome.genes, chains[0][0].weight, neuron_counts(chains)
    rule_count = 1 if genome.shared_rule else sum(map(len, chains))
    entries = genes * (sum(sizes) + genes * rule_count)
    check_memory(f"A genome of {genes:,} genes", entries * like.element_size())

    def new_identity(index: int) -> Identity:
        learned, grid = genome.learn_readout or index < len(sizes) - 1, genome.grids[index]
        if grid is None:
            return FreeIdentity(sizes[index], genes, learned, random).to(like)
        learned = learned and genome.learn_gaussians
        return SpatialIdentity(grid, genes, genome.width, learned, random).to(like)

    identities = iter([new_identity(index) for index in range(len(sizes))])
    draws = [torch.randn(genes, genes, generator=random) for _ in range(rule_count)]
    rules = [nn.Parameter(draw.to(like)) for draw in draws]
    generated: dict[Dense, GeneratedLayer] = {}
    for chain in chains:
        post = next(identities)
        for dense in chain:
            pre, post = post, next(identities)
            rule = rules[len(generated) % rule_count]
            generated[dense] = layer = stand_in(dense, genome.kind)(dense, pre, rule, post)
            if not like.is_meta and not layer.scale.isfinite():
                raise InputError(
                    "These genes give every connection of a layer the same weight. Choose a width "
                    "between the spacing of the grid and the side of the sheet, which is 2."
                )
    return generated


def _from_basis(
    genes: int, layers: Sequence[Dense], random: Generator | None
) -> dict[Dense, GeneratedLayer]:
    dense_bytes = sum(tensor.nbytes for layer in layers for tensor in layer.parameters())
    check_memory(f"A random basis of {genes:,} vectors", genes * dense_bytes)
    # The first network is the first basis vector, which is an ordinary initialisation.
    coefficients = nn.Parameter(torch.eye(1, genes)[0].to(layers[0].weight))
    return {each: stand_in(each, "random_basis")(each, coefficients, random) for each in layers}
