"""Which layers `encode` replaces, and which of them share neurons."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import TypeGuard

from torch import nn
from torch.nn.parameter import is_lazy

from neuropriors.errors import InputError
from neuropriors.nn.gem.operations import Convolution, Dense, GeneratedLayer
from neuropriors.nn.names import Names, check_model, find_layers, modules_within


def is_encodable(module: nn.Module) -> TypeGuard[Dense]:
    """A subclass with a `forward` of its own computes something else, and is another layer."""
    kinds = nn.Linear, nn.Conv1d, nn.Conv2d, nn.Conv3d
    return any(
        isinstance(module, kind)
        and all(
            getattr(type(module), method, None) is getattr(kind, method, None)
            for method in ("forward", "_conv_forward")
        )
        for kind in kinds
    )


def is_frozen(layer: Dense) -> bool:
    return not any(p.requires_grad for name, p in layer.named_parameters() if name != "bias")


def choose_layers(
    model: nn.Module, include: Names | None, exclude: Names, convolutions: bool
) -> dict[str, Dense]:
    """The layers to encode, by name, in the order in which the model defines them."""
    check_model(model)
    included = modules_within(model, "" if include is None else include, "include")
    chosen = included - modules_within(model, exclude, "exclude")
    if any(isinstance(module, GeneratedLayer) for module in chosen):
        raise InputError("The model is already encoded. To encode it anew, use to_dense(model).")
    named = find_layers(model, () if include is None else include, "include").values()
    layers = {
        name: module
        for name, module in model.named_modules()
        if module in chosen and is_encodable(module)
        if convolutions or module in named or not isinstance(module, Convolution)
    }
    if not layers:
        among = "" if len(chosen) == len([*model.modules()]) else " among the layers chosen"
        hint = "Only those and convolutions can be encoded, and these with convolutions=True."
        raise InputError(
            f"The model ({type(model).__name__}) has no nn.Linear layer{among}. {hint}"
        )
    if learned := {name: layer for name, layer in layers.items() if not is_frozen(layer)}:
        layers = learned
    elif include is not None or exclude:
        raise InputError(
            "Every layer chosen is frozen, and a frozen layer keeps its weights. "
            "Call requires_grad_(True) on those to encode."
        )
    check_weights(layers)
    return layers


def check_weights(layers: Mapping[str, Dense]) -> None:
    for name, layer in layers.items():
        if is_lazy(layer.weight) or layer.weight.numel() == 0:
            raise InputError(
                f"Layer {name!r} has no weights. If it is lazy, pass one batch through the model "
                "first."
            )


def whole_chain(model: nn.Module) -> list[Dense]:
    """The model's linear layers if each has as many inputs as the last has outputs, else none."""
    linear = [
        each for each in model.modules() if is_encodable(each) and isinstance(each, nn.Linear)
    ]
    is_dense = not any(isinstance(module, GeneratedLayer) for module in model.modules())
    return [*linear] if is_dense and all(_fits(*link) for link in pairwise(linear)) else []


def find_chains(model: nn.Module, layers: Mapping[str, Dense], chain: bool) -> list[list[str]]:
    """`layers` in runs, within which each layer's outputs are the next one's input neurons.

    If all the model's linear layers chain by size, that is taken as its wiring. Otherwise equal
    sizes prove nothing, as a query and a key show, and only `nn.Sequential` vouches for a link.
    """
    links: list[tuple[nn.Module, nn.Module]] = list(pairwise(whole_chain(model)))
    if not (chain and links):
        links = [
            link
            for module in model.modules()
            if _is_sequential(module)
            for link in pairwise(_wiring(module))
            if _fits(*link)
        ]
    chains: dict[nn.Module, list[str]] = {}  # by the last layer so far
    senders = {receiver: sender for sender, receiver in links}
    for name, layer in layers.items():
        chains[layer] = [*chains.pop(senders.get(layer, layer), []), name]
    return list(chains.values())


def _fits(sender: nn.Module, receiver: nn.Module) -> bool:
    are_linear = isinstance(sender, nn.Linear) and isinstance(receiver, nn.Linear)
    return are_linear and sender.out_features == receiver.in_features


def _is_sequential(module: nn.Module) -> TypeGuard[nn.Sequential]:
    return type(module).forward is nn.Sequential.forward


def _wiring(module: nn.Module) -> Iterator[nn.Module]:
    """The steps of nested `nn.Sequential`s, less activations, dropout and normalisation."""
    if _is_sequential(module):
        for step in module:
            yield from _wiring(step)
    elif [*module.children()] or isinstance(module, GeneratedLayer) or _has_weights(module):
        yield module


def _has_weights(module: nn.Module) -> bool:
    return any(is_lazy(parameter) or parameter.dim() > 1 for parameter in module.parameters())
