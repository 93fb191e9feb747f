"""Which part of a layer's output is its neurons' activity."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from neuropriors.errors import InputError

# These return their activity first, and then a final state or attention weights.
RETURN_PAIRS = nn.RNNBase, nn.LSTMCell, nn.MultiheadAttention


def check_hooks(model: nn.Module) -> None:
    if any(isinstance(module, torch.jit.ScriptModule) for module in model.modules()):
        raise InputError("TorchScript runs no hooks. Pass the model as it was before scripting.")


def activity_of(name: str, layer: nn.Module, output: object) -> Tensor | PackedSequence:
    """The activity in what `layer` returned. Of a user's own tuple, no part is guessed."""
    is_pair = isinstance(output, tuple) and not isinstance(output, PackedSequence)
    if is_pair and isinstance(layer, RETURN_PAIRS):
        output = output[0]  # type: ignore[index]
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
