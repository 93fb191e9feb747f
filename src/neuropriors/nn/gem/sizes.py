"""How many numbers a model learns, in all and layer by layer."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from torch import Tensor, nn

from neuropriors.nn.gem.operations import GeneratedLayer
from neuropriors.nn.names import check_model

if TYPE_CHECKING:
    import pandas as pd


def count_parameters(model: nn.Module) -> int:
    """How many numbers a model learns.

    Parameters
    ----------
    model : torch.nn.Module
        Encoded or not.

    Returns
    -------
    int
        What layers share counts once; what is fixed, never.

    Examples
    --------
    >>> count_parameters(nn.Linear(3, 2))
    8
    """
    check_model(model)
    return sum(parameter.numel() for parameter in model.parameters() if parameter.requires_grad)


def summary(model: nn.Module) -> "pd.DataFrame":
    """Each layer's dense and learned parameters.

    Parameters
    ----------
    model : torch.nn.Module
        Encoded or not.

    Returns
    -------
    pandas.DataFrame
        A row for each layer that has parameters: its name as `layer`, its `type`, whether it is
        `encoded`, the parameters that it has when `dense`, the numbers that it has `learned`, and
        those that it stores `fixed`, such as a random basis. What layers share counts for the
        first of them, so a column's sum is the model's.

    Examples
    --------
    >>> from neuropriors.nn.gem import encode
    >>> model = nn.Sequential(nn.Linear(64, 32), nn.ReLU(), nn.Linear(32, 10))
    >>> summary(encode(model, "gem", genes=4, exclude="2", seed=0))
      layer       type  encoded  dense  learned  fixed
    0     0  GemLinear     True   2080      432      1
    1     2     Linear    False    330      330      0
    """
    # Imported here, so that a job that only trains does not wait for it.
    import pandas as pd

    check_model(model)
    counted: set[Tensor] = set()

    def uncounted(tensors: Iterable[Tensor]) -> list[Tensor]:
        new = [tensor for tensor in tensors if tensor not in counted]
        counted.update(new)
        return new

    rows = []
    for name, layer in model.named_modules():
        if isinstance(layer, GeneratedLayer):
            own, weight = (
                uncounted([*layer.parameters(), *layer.buffers()]),
                layer.empty_dense().weight,
            )
            dense = weight.numel() + (0 if layer.bias is None else len(weight))
        else:
            own = uncounted(layer.parameters(recurse=False))
            dense = sum(tensor.numel() for tensor in own)
        learned = sum(tensor.numel() for tensor in own if tensor.requires_grad)
        fixed = sum(tensor.numel() for tensor in own) - learned
        if dense:
            is_encoded = isinstance(layer, GeneratedLayer)
            rows.append((name, type(layer).__name__, is_encoded, dense, learned, fixed))
    return pd.DataFrame(rows, columns=["layer", "type", "encoded", "dense", "learned", "fixed"])
