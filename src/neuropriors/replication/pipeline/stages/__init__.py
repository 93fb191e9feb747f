"""A stage reads its inputs, calls an experiment's function and writes its outputs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import TypeAdapter


@dataclass(frozen=True)
class Context:
    """Where a job reads, writes and computes. None of it changes a result."""

    inputs: dict[str, list[Path]]  # by their names in the rule
    outputs: list[Path]
    provenance: str
    data_dir: Path
    device: str


def bind(module: str, function: str, settings: dict[str, Any]) -> Callable[..., Any]:
    """The function, with its first argument, `settings`, filled in as the type that it declares."""
    found = getattr(import_module(module), function)
    return partial(found, TypeAdapter(get_type_hints(found)["settings"]).validate_python(settings))
