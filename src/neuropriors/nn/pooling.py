"""From a layer's output, with its positions, tokens or time steps, to one row a sample."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence, unpack_sequence

from neuropriors.errors import InputError

POOLS = ("mean", "first", "last", "flatten")


class AmbiguousBatchError(Exception):
    """Either of the first two axes could hold the samples. A batch of another size will tell."""


@dataclass(frozen=True)
class Layout:
    """Where the last layer that says so put its neurons, and how many it has."""

    axis: int
    neurons: int


def layout_after(layer: nn.Module, output: Tensor) -> Layout | None:
    """Convolutions put their neurons on axis 1, and layers with features on the last."""
    if output.is_nested or output.dim() < 2:
        return None
    if hasattr(layer, "out_channels"):
        return Layout(1, output.shape[1])
    has_features = nn.Embedding, nn.RNNBase, nn.MultiheadAttention, nn.LayerNorm
    if hasattr(layer, "out_features") or isinstance(layer, has_features):
        return Layout(-1, output.shape[-1])
    return None


@dataclass(frozen=True)
class Pooling:
    """How to pool, and what is known of the batch."""

    pool: str
    neuron_axis: int | None
    samples: int
    mask: Tensor | None  # samples x tokens; false for padding

    def rows(
        self, name: str, activity: Tensor | PackedSequence, layout: Layout | None
    ) -> tuple[Tensor, str]:
        """Samples x neurons, and the words for how they were pooled."""
        if isinstance(activity, PackedSequence):
            return self._of_sequences(name, unpack_sequence(activity))
        if activity.is_nested:
            return self._of_sequences(name, list(activity.unbind()))
        sample_axis = self._sample_axis(name, activity)
        if activity.dim() <= 2:
            return activity.movedim(sample_axis, 0).reshape(self.samples, -1), "none"
        neuron_axis = self._neuron_axis(name, activity, layout, sample_axis)
        positions = activity.movedim((sample_axis, neuron_axis), (0, -1)).flatten(1, -2)
        if self.mask is not None and self.mask.shape == positions.shape[:2]:
            kept = self.mask.to(positions.device, torch.bool)
            return self._of_sequences(name, [x[k] for x, k in zip(positions, kept, strict=True)])
        axes = [str(a) for a in range(activity.dim()) if a not in (sample_axis, neuron_axis)]
        where = f"axis {axes[0]}" if len(axes) == 1 else f"axes {', '.join(axes)}"
        return self.over_positions(positions), f"{self.pool} over {where}"

    def over_positions(self, positions: Tensor) -> Tensor:
        """Pool samples x positions x neurons."""
        if self.pool == "mean":
            # In double precision, so that equal samples stay equal.
            return positions.to("cpu", torch.float64).mean(1)
        if self.pool == "flatten":
            return positions.flatten(1)
        return positions[:, 0 if self.pool == "first" else -1]

    def _of_sequences(self, name: str, sequences: list[Tensor]) -> tuple[Tensor, str]:
        lengths = {len(sequence) for sequence in sequences}
        if 0 in lengths:
            raise InputError(f"A sample is all padding at layer {name!r}. Leave it out.")
        if self.pool == "flatten" and len(lengths) > 1:
            raise InputError(f"Layer {name!r} has sequences of several lengths, so can't flatten.")
        rows = torch.cat([self.over_positions(sequence[None]) for sequence in sequences])
        return rows, f"{self.pool} over tokens, without padding"

    def _sample_axis(self, name: str, activity: Tensor) -> int:
        leading = activity.shape[: 2 if activity.dim() > 2 else 1]
        axes = [axis for axis, size in enumerate(leading) if size == self.samples]
        if not axes:
            raise InputError(
                f"Layer {name!r} returns the shape {tuple(activity.shape)} for a batch of "
                f"{self.samples}, so it has no row a sample."
            )
        if len(axes) > 1 and self.samples > 1:
            raise AmbiguousBatchError
        return axes[0]

    def _neuron_axis(
        self, name: str, activity: Tensor, layout: Layout | None, sample_axis: int
    ) -> int:
        rank = activity.dim()
        if self.neuron_axis is not None:
            if not -rank <= self.neuron_axis < rank or self.neuron_axis % rank == sample_axis:
                raise InputError(
                    f"neuron_axis={self.neuron_axis} can't be the neurons of layer {name!r}, whose "
                    f"shape is {tuple(activity.shape)} with the samples on axis {sample_axis}."
                )
            return self.neuron_axis % rank
        if sample_axis == 1:
            return rank - 1
        # The model may have transposed the activity since the layer that set the layout.
        for axis in () if layout is None else (layout.axis, 1, -1):
            if layout is not None and activity.shape[axis] == layout.neurons:
                return axis % rank
        return rank - 1 if rank == 3 else 1
