"""Which layers `encode` replaces, and which of them share neurons."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import TypeGuard

from torch import nn
from torch.nn.parameter import is_lazy

from neuropriors.errors import InputError
from neuropriors.nn.gem.layers import Convolution, Dense, GeneratedLayer, fans, is_conv1d
from neuropriors.nn.modules import Names, find_layers, layers_within

OTHER_TYPE, FROZEN = "its type can't be encoded", "it is frozen"
TIED = "it is tied to another; name it in include"
CONVOLUTION = "it is a convolution; pass convolutions=True"


def is_encodable(module: nn.Module) -> bool:
    """A subclass with a `forward` of its own computes something else, and is another layer."""
    return is_conv1d(module) or any(
        isinstance(module, kind)
        and all(
            getattr(type(module), method, None) is getattr(kind, method, None)
            for method in ("forward", "_conv_forward")
        )
        for kind in (nn.Linear, nn.Conv1d, nn.Conv2d, nn.Conv3d)
    )


def obstacles(model: nn.Module) -> dict[nn.Module, str]:
    """Why `encode` leaves each such layer as it is, unless it is told otherwise."""
    holders = Counter(p for module in model.modules() for p in module.parameters(recurse=False))
    reasons = {}
    for layer in model.modules():
        weights = [p for name, p in layer.named_parameters() if name != "bias"]
        if not is_encodable(layer):
            reasons[layer] = OTHER_TYPE
        elif not any(weight.requires_grad for weight in weights):
            reasons[layer] = FROZEN
        elif any(holders[weight] > 1 for weight in weights):
            reasons[layer] = TIED  # the other keeps the weights, so a genome would only add to them
        elif isinstance(layer, Convolution):
            reasons[layer] = CONVOLUTION
    return reasons


def choose_layers(
    model: nn.Module, include: Names | None, exclude: Names, convolutions: bool
) -> dict[str, Dense]:
    """The layers to encode, by name, in the order in which the model defines them."""
    named = [*find_layers(model, () if include is None else include, "include").values()]
    chosen = set(layers_within(*([model] if include is None else named)))
    chosen -= set(layers_within(*find_layers(model, exclude, "exclude").values()))
    if any(isinstance(module, GeneratedLayer) for module in chosen):
        raise InputError("The model is already encoded. To encode it anew, use to_dense(model).")
    candidates = {name: m for name, m in model.named_modules() if m in chosen and is_encodable(m)}
    if not candidates:
        raise InputError("There is no linear layer or convolution among the layers chosen.")
    reasons, waived = obstacles(model), [None, CONVOLUTION] if convolutions else [None]
    layers = {
        name: layer
        for name, layer in candidates.items()
        if reasons.get(layer) in waived or (layer in named and reasons[layer] != FROZEN)
    }
    if not layers:
        name, layer = next(iter(candidates.items()))
        raise InputError(f"No layer would be encoded. {name!r} stays because {reasons[layer]}.")
    check_layers(layers)
    return layers


def check_layers(layers: Mapping[str, Dense]) -> None:
    for name, layer in layers.items():
        if not is_encodable(layer):
            raise InputError(f"Layer {name!r} is a {type(layer).__name__}, which can't be encoded.")
        if is_lazy(layer.weight) or layer.weight.numel() == 0:
            raise InputError(f"Layer {name!r} has no weights. If it is lazy, pass one batch first.")


def find_chains(model: nn.Module, layers: Mapping[str, Dense], chain: bool) -> list[list[str]]:
    """`layers` in runs, within which each layer's outputs are the next one's input neurons.

    If all the model's linear layers chain by size, that is taken as its wiring. Otherwise equal
    sizes prove nothing, as a query and a key show, and only `nn.Sequential` vouches for a link.
    """
    linear = [module for module in model.modules() if _is_linear(module)]
    links = list(pairwise(linear))
    is_dense = not any(isinstance(module, GeneratedLayer) for module in model.modules())
    if not (chain and is_dense and all(_fits(*link) for link in links)):
        links = [
            link
            for module in model.modules()
            if _is_sequential(module)
            for link in pairwise(_wiring(module))
            if _fits(*link)
        ]
    chains: dict[Dense, list[str]] = {}  # by the last layer so far
    senders = {receiver: sender for sender, receiver in links}
    for name, layer in layers.items():
        chains[layer] = [*chains.pop(senders.get(layer, layer), []), name]
    return list(chains.values())


def _is_linear(layer: Dense) -> bool:
    return is_encodable(layer) and not isinstance(layer, Convolution) and not is_lazy(layer.weight)


def _fits(sender: nn.Module, receiver: nn.Module) -> bool:
    return _is_linear(sender) and _is_linear(receiver) and fans(sender)[1] == fans(receiver)[0]


def _is_sequential(module: nn.Module) -> TypeGuard[nn.Sequential]:
    return type(module).forward is nn.Sequential.forward


def _wiring(module: nn.Module) -> Iterator[nn.Module]:
    """The steps of nested `nn.Sequential`s, less activations, dropout and normalisation."""
    has_weights = any(is_lazy(tensor) or tensor.dim() > 1 for tensor in module.parameters())
    if _is_sequential(module):
        for step in module:
            yield from _wiring(step)
    elif has_weights or [*module.children()] or isinstance(module, GeneratedLayer):
        yield module
