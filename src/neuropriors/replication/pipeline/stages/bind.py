"""Give an experiment's function its settings, in the type that it declares."""

from collections.abc import Callable
from functools import partial
from typing import Any, get_type_hints

from pydantic import TypeAdapter

from neuropriors.replication.pipeline.stages.context import find


def bind(module: str, function: str, settings: dict[str, Any]) -> Callable[..., Any]:
    """The function, with its first argument, `settings`, filled in."""
    found = find(module, function)
    return partial(found, TypeAdapter(get_type_hints(found)["settings"]).validate_python(settings))
