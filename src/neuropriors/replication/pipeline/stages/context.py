"""What a stage is given, and how it finds an experiment's function."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Context:
    """Where a job reads, writes and computes. None of it changes a result."""

    inputs: list[Path]
    outputs: list[Path]
    provenance: str
    data_dir: Path
    device: str


def find(module: str, function: str) -> Callable[..., Any]:
    return getattr(import_module(module), function)
