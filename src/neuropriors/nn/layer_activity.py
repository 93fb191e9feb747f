"""The activity of a model's layers on some inputs, read without changing the model."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from neuropriors.arrays import Array
from neuropriors.errors import InputError
from neuropriors.nn.batches import Batch
from neuropriors.nn.gem.operations import GeneratedLayer
from neuropriors.nn.outputs import activity_of
from neuropriors.nn.pooling import AmbiguousBatchError, Layout, Pooling, layout_after


def innermost_layers(model: nn.Module, name: str = "") -> dict[str, nn.Module]:
    """The modules that hold no other layers. What only helps to make a weight is no layer."""
    children = {key: child for key, child in model.named_children() if key != "parametrizations"}
    if not children or isinstance(model, GeneratedLayer | nn.MultiheadAttention):
        return {name: model}
    layers: dict[nn.Module, str] = {}
    for key, child in children.items():
        for path, layer in innermost_layers(child, f"{name}.{key}".lstrip(".")).items():
            layers.setdefault(layer, path)
    return {path: layer for layer, path in layers.items()}


class LayerActivity:
    """Gathers samples x neurons of each layer, a batch at a time.

    A layer that has no such activity is an error if `strict`, and is otherwise left out.
    """

    def __init__(
        self, layers: Mapping[str, nn.Module], pool: str, neuron_axis: int | None, strict: bool
    ) -> None:
        self.layers, self.strict = dict(layers), strict
        self.pooled_as: dict[str, str] = {}
        self._new_pooling = partial(Pooling, pool, neuron_axis)
        self._rows: dict[str, list[Tensor]] = {name: [] for name in layers}

    def add(self, model: nn.Module, batch: Batch) -> None:
        pooling = self._new_pooling(len(batch), batch.mask)
        try:
            calls = self._run(model, batch, pooling)
        except AmbiguousBatchError:
            for half in batch.split((len(batch) + 1) // 2):
                self.add(model, half)
            return
        for name in list(self.layers):
            with self._refusing(name):
                self._add_calls(name, calls[name], pooling)

    def of(self, name: str) -> Array:
        """Samples x neurons."""
        rows = torch.cat(self._rows[name])
        if not rows.isfinite().all():
            raise InputError(
                f"Layer {name!r} returns NaN or infinity. Check the inputs and weights."
            )
        return rows.numpy()

    def _run(
        self, model: nn.Module, batch: Batch, pooling: Pooling
    ) -> dict[str, list[tuple[Tensor, str]]]:
        calls: dict[str, list[tuple[Tensor, str]]] = {name: [] for name in self.layers}
        layout: Layout | None = None

        def follow_layout(layer: nn.Module, _: Any, output: Any) -> None:
            nonlocal layout
            first = output[0] if isinstance(output, tuple) and output else output
            if isinstance(first, Tensor):
                layout = layout_after(layer, first) or layout

        def keep(name: str, layer: nn.Module, _: Any, output: object) -> None:
            with self._refusing(name):
                rows, words = pooling.rows(name, activity_of(name, layer, output), layout)
                # A copy, since the next layer may be ReLU(inplace=True).
                calls[name].append((rows.to("cpu", torch.float64, copy=True), words))

        with ExitStack() as hooks:
            for layer in innermost_layers(model).values():
                hooks.enter_context(layer.register_forward_hook(follow_layout))
            for name, layer in self.layers.items():
                hooks.enter_context(layer.register_forward_hook(partial(keep, name)))
            batch.run(model)
        return calls

    def _add_calls(self, name: str, calls: list[tuple[Tensor, str]], pooling: Pooling) -> None:
        if not calls:
            raise InputError(f"The model does not call layer {name!r} on all of these inputs.")
        rows, words = calls[0]
        if len({each.shape for each, _ in calls}) > 1:
            raise InputError(
                f"The model calls layer {name!r} in several places, on different numbers of "
                "neurons. Give each place its own module."
            )
        if len(calls) > 1:
            rows = pooling.over_positions(torch.stack([each for each, _ in calls], dim=1))
            words = f"{words}, then {pooling.pool} over calls".removeprefix("none, then ")
        if self._rows[name] and rows.shape[1] != self._rows[name][0].shape[1]:
            raise InputError(f"Layer {name!r} has a different number of neurons in each batch.")
        self._rows[name].append(rows)
        self.pooled_as.setdefault(name, words)

    @contextmanager
    def _refusing(self, name: str) -> Iterator[None]:
        try:
            yield
        except InputError:
            if self.strict:
                raise
            self.layers.pop(name, None)


@contextmanager
def evaluating(model: nn.Module, seed: int) -> Iterator[None]:
    """Evaluation mode, no gradients and seeded random numbers, each put back afterwards."""
    modes = {module: module.training for module in model.modules()}
    gpus = {parameter.get_device() for parameter in model.parameters() if parameter.is_cuda}
    try:
        model.eval()
        with torch.no_grad(), torch.random.fork_rng(devices=gpus):
            for generator in (
                torch.default_generator,
                *(torch.cuda.default_generators[i] for i in gpus),
            ):
                generator.manual_seed(seed)
            yield
    finally:
        for module, mode in modes.items():
            module.training = mode
