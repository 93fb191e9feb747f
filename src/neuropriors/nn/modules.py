"""A model's layers: how they are named, and which part of their output is activity."""

from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from neuropriors.errors import InputError, did_you_mean

Names = str | Iterable[str]
# These return their activity first, and then a final state or attention weights.
RETURN_PAIRS = nn.RNNBase, nn.LSTMCell, nn.MultiheadAttention


def check_model(model: object) -> None:
    if not isinstance(model, nn.Module):
        raise InputError(f"The model must be a torch.nn.Module, not a {type(model).__name__}.")


def check_choice(argument: str, value: object, known: Collection[str]) -> None:
    if value not in known:
        hint = did_you_mean(str(value), known)
        raise InputError(f"{argument} is one of {', '.join(known)}, not {value!r}. {hint}")


def check_hooks(model: nn.Module) -> None:
    check_model(model)
    if any(isinstance(module, torch.jit.ScriptModule) for module in model.modules()):
        raise InputError("TorchScript runs no hooks. Pass the model as it was before scripting.")


def sublayers(module: nn.Module) -> dict[str, nn.Module]:
    """A module's children, less those that only make its weights: genes and parametrisations."""
    if not module._modules or hasattr(type(module), "weight_energy"):
        return {}
    children = module._modules.items()  # named_children is too slow to call at each step
    return {name: m for name, m in children if m is not None and name != "parametrizations"}


def layers_within(*roots: nn.Module) -> list[nn.Module]:
    """These modules and all their sublayers, each once."""
    layers, waiting = [], list(roots)
    while waiting:
        layers.append(waiting.pop())
        waiting += sublayers(layers[-1]).values()
    return list(dict.fromkeys(layers))


def innermost_layers(model: nn.Module) -> dict[str, nn.Module]:
    """The layers that call no others. Attention only reads the weights of its `out_proj`."""
    layers = find_layers(model, "*", "layers").items()
    return {name: m for name, m in layers if not sublayers(m) or isinstance(m, RETURN_PAIRS)}


def find_layers(model: nn.Module, names: Names, argument: str) -> dict[str, nn.Module]:
    """The layers that have these names or match them as patterns, each once, in the order asked.

    >>> model = nn.Sequential(nn.Linear(2, 2), nn.Sequential(nn.ReLU(), nn.Linear(2, 2)))
    >>> list(find_layers(model, ["1.*", "0"], "layers"))
    ['1.0', '1.1', '0']
    """
    layers = set(layers_within(model))
    known = {name: m for name, m in model.named_modules(remove_duplicate=False) if m in layers}
    is_one = isinstance(names, str | nn.Module) or not isinstance(names, Iterable)
    found: dict[nn.Module, str] = {}
    for name in [names] if is_one else names:
        if not isinstance(name, str):
            raise InputError(
                f"{argument} takes names from model.named_modules(), such as "
                f"{list(known)[-1]!r}, not a value of type {type(name).__name__}."
            )
        matches = [name] if name in known else [each for each in known if fnmatchcase(each, name)]
        if not matches:
            hint = did_you_mean(name, filter(None, known))
            raise InputError(f"The model has no layer {name!r}. {hint}")
        for match in matches:
            found.setdefault(known[match], match)
    return {name: module for module, name in found.items()}


def layer_at(model: nn.Module, name: str) -> nn.Module:
    try:
        return model.get_submodule(name)
    except AttributeError:
        raise InputError(f"The model has no layer {name!r}.") from None


def activity_of(name: str, layer: nn.Module, output: object) -> Tensor | PackedSequence:
    """The activity in what `layer` returned. Of a user's own tuple, no part is guessed."""
    if isinstance(layer, RETURN_PAIRS) and isinstance(output, tuple):
        output = output[0]
    if isinstance(output, PackedSequence):
        return output
    if not isinstance(output, Tensor):
        raise InputError(
            f"Layer {name!r} returns a {type(output).__name__}, not a tensor. Name a layer inside "
            "it, or pass the activity through an nn.Identity and name that."
        )
    if not output.is_floating_point():
        raise InputError(f"Layer {name!r} returns {output.dtype}, and activity is floating-point.")
    return output
