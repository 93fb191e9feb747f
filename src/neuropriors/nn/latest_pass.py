"""Hooks that keep what some layers of a model put out in its latest forward pass."""

import warnings
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence
from torch.utils.hooks import RemovableHandle

from neuropriors.errors import InputError
from neuropriors.nn.modules import Names, activity_of, find_layers, layer_at

IF_COMPILED = "A compiled model that has run ignores new hooks until torch.compiler.reset()."


class LatestPass:
    """Each layer's activity, over all its calls in one pass.

    A pass is an outermost call of the model or of a part of it, and renews the layers in that part.
    So a cell that `forward` loops over keeps every step, and `model.encoder(x)` works as well.
    """

    def __init__(self, model: nn.Module, layers: Names) -> None:
        self.model, self.without_gradient = model, False
        self._hooks: list[RemovableHandle] = []
        self._hook(layers)

    def activities(self) -> list[Tensor]:
        """The activity of each layer that ran, in no particular shape."""
        if not self._hooks:
            raise InputError("These constraints have been removed from the model. Make new ones.")
        self._follow_replacements()
        ran = [calls for calls in self._calls.values() if calls]
        if not ran:
            raise InputError(
                f"No forward pass has run {', '.join(map(repr, self.layers))} yet. Call the model "
                f"first, as model(inputs), and then penalty(). {IF_COMPILED}"
            )
        if self._unseen:
            warnings.warn(
                f"No forward pass has called {', '.join(map(repr, sorted(self._unseen)))} yet, so "
                f"that activity is not constrained. {IF_COMPILED}",
                stacklevel=4,
            )
            self._unseen.clear()
        return [c[0] if len(c) == 1 else torch.cat([z.flatten() for z in c]) for c in ran]

    def remove(self) -> None:
        while self._hooks:
            self._hooks.pop().remove()
        self._calls: dict[str, list[Tensor]] = {}

    def _hook(self, names: Names) -> None:
        self.remove()
        self.layers = find_layers(self.model, names, "layers")
        self._calls = {name: [] for name in self.layers}
        self._unseen, self._depth = set(self.layers), 0
        for name, layer in self.layers.items():
            self._hooks.append(layer.register_forward_hook(partial(self._keep, name)))
        for part in self.model.modules():
            within = set(part.modules())
            if inside := [name for name, layer in self.layers.items() if layer in within]:
                self._hooks += [
                    part.register_forward_pre_hook(
                        partial(self._enter, inside, part is self.model)
                    ),
                    part.register_forward_hook(self._leave, always_call=True),
                ]

    def _follow_replacements(self) -> None:
        """Move the hooks if a name has passed to a new layer, as after `encode`."""
        if any(layer_at(self.model, name) is not old for name, old in self.layers.items()):
            self._hook(list(self.layers))

    def _enter(self, inside: list[str], is_model: bool, *_: Any) -> None:
        # A pass that the user interrupted never leaves, so the model's own call starts afresh.
        if is_model or self._depth == 0:
            if not torch.compiler.is_compiling():
                self._follow_replacements()
            self._depth = 0
            for name in inside:
                self._calls[name] = []
        self._depth += 1

    def _leave(self, *_: Any) -> None:
        self._depth = max(self._depth - 1, 0)

    def _keep(self, name: str, layer: nn.Module, _: Any, output: object) -> None:
        try:
            activity = activity_of(name, layer, output)
        except InputError:
            self.remove()
            raise
        if isinstance(activity, PackedSequence):
            activity = activity.data
        elif activity.is_nested:
            activity = torch.cat([sample.flatten() for sample in activity.unbind()])
        self._unseen.discard(name)
        self.without_gradient = not torch.is_grad_enabled()
        if activity.numel():
            # A copy, since the next layer may be ReLU(inplace=True).
            precision = torch.promote_types(activity.dtype, torch.float32)
            self._calls[name].append(activity.to(precision, copy=True))

    def __getstate__(self) -> dict[str, Any]:
        """A copy of the model copies its hooks, but can't copy a pass's graph."""
        return vars(self) | {"_calls": {name: [] for name in self.layers}}
