"""What structure do biological constraints put into a neural network?

`predict` asks the theory about a task, and `measure` scores a recording. Each loads on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from neuropriors.design.api import predict
    from neuropriors.recording.api import measure

__all__ = ["measure", "predict"]

_HOMES = {"predict": "neuropriors.design.api", "measure": "neuropriors.recording.api"}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), "__version__", *__all__})
