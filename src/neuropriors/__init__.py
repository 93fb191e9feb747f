"""What structure do biological constraints put into a neural network?

`predict` asks the theory about a task, `load` reads a `Recording`, and `measure` scores one. Each
is imported on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from neuropriors.analysis.load import load
    from neuropriors.analysis.measure import measure
    from neuropriors.analysis.predict import predict
    from neuropriors.analysis.recording import Recording

__all__ = ["Recording", "load", "measure", "predict"]


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name in __all__:
        return getattr(import_module(f"neuropriors.analysis.{name.lower()}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), "__version__", *__all__})
