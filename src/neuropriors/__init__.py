"""What structure do biological constraints put into a neural network?

`predict` asks the theory about a task, and `measure` scores a recording. Each loads on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from neuropriors.analysis.measure import measure
    from neuropriors.analysis.predict import predict

__all__ = ["measure", "predict"]

_HOMES = {"predict": "neuropriors.analysis.predict", "measure": "neuropriors.analysis.measure"}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), "__version__", *__all__})
