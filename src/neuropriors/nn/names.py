"""Finding a model's layers by the names that `named_modules` gives them."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from torch import nn

from neuropriors.errors import InputError, did_you_mean

Names = str | Iterable[str]


def check_model(model: object) -> None:
    if not isinstance(model, nn.Module):
        raise InputError(f"The model must be a torch.nn.Module, not a {type(model).__name__}.")


def find_layers(model: nn.Module, names: Names, argument: str) -> dict[str, nn.Module]:
    """The modules that have these names or match them as patterns, each once, in the order asked.

    >>> model = nn.Sequential(nn.Linear(2, 2), nn.Sequential(nn.ReLU(), nn.Linear(2, 2)))
    >>> list(find_layers(model, ["1.*", "0"], "layers"))
    ['1.0', '1.1', '0']
    """
    check_model(model)
    known = dict(model.named_modules(remove_duplicate=False))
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


def modules_within(model: nn.Module, names: Names, argument: str) -> set[nn.Module]:
    """The named modules, and all that they contain."""
    layers = find_layers(model, names, argument).values()
    return {module for layer in layers for module in layer.modules()}
