"""Both priors on your own PyTorch network: constraints that disentangle, and `gem`'s genomes."""

from typing import TYPE_CHECKING, Any

from neuropriors.nn.constraints import Constraints

if TYPE_CHECKING:
    from neuropriors.nn.layer_scores import measure_layers

__all__ = ["Constraints", "measure_layers"]


def __getattr__(name: str) -> Any:
    """Import `measure_layers` on first use, as training needs neither pandas nor the metrics."""
    if name == "measure_layers":
        from neuropriors.nn.layer_scores import measure_layers

        return measure_layers
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
