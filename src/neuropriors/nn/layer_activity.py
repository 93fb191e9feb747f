"""The activity of a model's layers, with positions, tokens and calls pooled to a row a sample."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence, unpack_sequence

from neuropriors.errors import InputError
from neuropriors.nn.batches import Batch
from neuropriors.nn.gem.layers import is_conv1d
from neuropriors.nn.modules import activity_of, innermost_layers

POOLS = ("mean", "first", "last", "flatten")
FEATURED = nn.Embedding, nn.RNNBase, nn.MultiheadAttention, nn.LayerNorm
Pooled = tuple[Tensor, str]  # samples x neurons, and the words for how they were pooled


class AmbiguousBatchError(Exception):
    """Either of the first two axes could hold the samples. A batch of another size will tell."""


class LayerActivity:
    """Gathers each layer's `rows`, samples x neurons, a batch at a time.

    A layer that has no such activity is an error if `strict`, and is otherwise left out.
    """

    def __init__(
        self, layers: Mapping[str, nn.Module], pool: str, neuron_axis: int | None, strict: bool
    ) -> None:
        self.layers, self.strict = dict(layers), strict
        self.pool, self.neuron_axis = pool, neuron_axis
        self.rows: dict[str, list[Tensor]] = {name: [] for name in layers}
        self.pooled_as: dict[str, str] = {}

    def add(self, model: nn.Module, batch: Batch) -> None:
        self._batch = batch
        self._calls: dict[str, list[Pooled]] = {name: [] for name in self.layers}
        self._layout: tuple[int, int] | None = None  # the axis and number of the latest neurons
        try:
            with ExitStack() as hooks:
                for layer in innermost_layers(model).values():
                    hooks.enter_context(layer.register_forward_hook(self._follow_layout))
                for name, layer in self.layers.items():
                    hooks.enter_context(layer.register_forward_hook(partial(self._keep, name)))
                batch.run(model)
        except AmbiguousBatchError:
            for half in batch.split((batch.samples + 1) // 2):
                self.add(model, half)
            return
        for name in list(self.layers):
            with self._refusing(name):
                self._join_calls(name, self._calls[name])

    @contextmanager
    def _refusing(self, name: str) -> Iterator[None]:
        try:
            yield
        except InputError:
            if self.strict:
                raise
            self.layers.pop(name, None)

    def _follow_layout(self, layer: nn.Module, _: Any, output: Any) -> None:
        """Convolutions put their neurons on axis 1, and layers with features on the last."""
        first = output[0] if isinstance(output, tuple) and output else output
        if isinstance(first, Tensor) and not first.is_nested and first.dim() > 1:
            if hasattr(layer, "out_channels"):
                self._layout = 1, first.shape[1]
            elif hasattr(layer, "out_features") or isinstance(layer, FEATURED) or is_conv1d(layer):
                self._layout = -1, first.shape[-1]

    def _keep(self, name: str, layer: nn.Module, _: Any, output: object) -> None:
        with self._refusing(name):
            rows, words = self._pooled(name, activity_of(name, layer, output))
            self._calls[name].append((_double(rows), words))

    def _join_calls(self, name: str, calls: list[Pooled]) -> None:
        if not calls:
            raise InputError(f"The model does not call layer {name!r} on all of these inputs.")
        rows, words = calls[0]
        if len({each.shape for each, _ in calls}) > 1:
            raise InputError(
                f"The model calls layer {name!r} in several places, on different numbers of "
                "neurons. Give each place its own module."
            )
        if len(calls) > 1:
            rows = self._over_positions(torch.stack([each for each, _ in calls], dim=1))
            words = f"{words}, then {self.pool} over calls".removeprefix("none, then ")
        if self.rows[name] and rows.shape[1] != self.rows[name][0].shape[1]:
            raise InputError(f"Layer {name!r} has a different number of neurons in each batch.")
        self.rows[name].append(rows)
        self.pooled_as.setdefault(name, words)

    def _pooled(self, name: str, activity: Tensor | PackedSequence) -> Pooled:
        if isinstance(activity, PackedSequence):
            return self._of_sequences(name, unpack_sequence(activity))
        if activity.is_nested:
            return self._of_sequences(name, list(activity.unbind()))
        sample_axis = self._sample_axis(name, activity)
        if activity.dim() <= 2:
            return activity.reshape(len(activity), -1), "none"
        neuron_axis = self._neuron_axis(name, activity.shape, sample_axis)
        positions = activity.movedim((sample_axis, neuron_axis), (0, -1)).flatten(1, -2)
        mask = self._batch.tensors.get("attention_mask")  # as tokenisers mark what is no padding
        if mask is not None and mask.shape == positions.shape[:2]:
            kept = mask.bool().to(positions.device)
            return self._of_sequences(name, [x[k] for x, k in zip(positions, kept, strict=True)])
        axes = [str(a) for a in range(activity.dim()) if a not in (sample_axis, neuron_axis)]
        where = f"axis {axes[0]}" if len(axes) == 1 else f"axes {', '.join(axes)}"
        return self._over_positions(positions), f"{self.pool} over {where}"

    def _over_positions(self, positions: Tensor) -> Tensor:
        """Pool samples x positions x neurons."""
        if self.pool == "mean":
            return _double(positions).mean(1)  # so that equal samples stay equal
        if self.pool == "flatten":
            return positions.flatten(1)
        return positions[:, 0 if self.pool == "first" else -1]

    def _of_sequences(self, name: str, sequences: list[Tensor]) -> Pooled:
        lengths = {len(sequence) for sequence in sequences}
        if 0 in lengths:
            raise InputError(f"A sample is all padding at layer {name!r}. Leave it out.")
        if self.pool == "flatten" and len(lengths) > 1:
            raise InputError(f"Layer {name!r} has sequences of several lengths, so can't flatten.")
        rows = torch.cat([self._over_positions(sequence[None]) for sequence in sequences])
        return rows, f"{self.pool} over tokens, without padding"

    def _sample_axis(self, name: str, activity: Tensor) -> int:
        samples, leading = self._batch.samples, activity.shape[: 2 if activity.dim() > 2 else 1]
        if samples not in leading:
            raise InputError(
                f"Layer {name!r} returns the shape {tuple(activity.shape)} for a batch of "
                f"{samples}, so it has no row a sample."
            )
        if leading.count(samples) > 1 and samples > 1:
            raise AmbiguousBatchError
        return leading.index(samples)

    def _neuron_axis(self, name: str, shape: torch.Size, sample_axis: int) -> int:
        rank = len(shape)
        if self.neuron_axis is not None:
            if not -rank <= self.neuron_axis < rank or self.neuron_axis % rank == sample_axis:
                raise InputError(
                    f"neuron_axis={self.neuron_axis} can't be the neurons of layer {name!r}, whose "
                    f"shape is {tuple(shape)} with the samples on axis {sample_axis}."
                )
            return self.neuron_axis % rank
        if sample_axis == 0 and self._layout is not None:
            # The model may have transposed the activity since the layer that set the layout.
            for axis in self._layout[0], 1, -1:
                if shape[axis] == self._layout[1]:
                    return axis % rank
        return rank - 1 if rank == 3 or sample_axis == 1 else 1


def _double(tensor: Tensor) -> Tensor:
    """A copy, since the next layer may be ReLU(inplace=True).

    It moves before it converts: from MPS, PyTorch 2.14 writes nothing if asked for both at once.
    """
    return tensor.cpu().to(torch.float64, copy=True)
