"""A user's inputs, as one tensor or as a loader, in batches that a model can be called on."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import torch
from scipy.sparse import sparray, spmatrix
from torch import Tensor, nn
from torch.utils.data import (
    DataLoader,
    Dataset,
    RandomSampler,
    SubsetRandomSampler,
    WeightedRandomSampler,
)

from neuropriors.errors import InputError
from neuropriors.inputs import as_array

SHUFFLERS = RandomSampler, SubsetRandomSampler, WeightedRandomSampler
Arrayish = Tensor | np.ndarray | pd.DataFrame | sparray | spmatrix


@dataclass(frozen=True)
class Batch:
    """A model's argument, or its keyword arguments, with the samples on the first axis."""

    inputs: Tensor | dict[str, Any]

    def __len__(self) -> int:
        values = self.inputs.values() if isinstance(self.inputs, dict) else [self.inputs]
        lengths = {len(value) for value in values if _has_rows(value)}
        if len(lengths) != 1:
            raise InputError(f"The inputs need a row a sample, but have {sorted(lengths)} rows.")
        return lengths.pop()

    def split(self, size: int) -> Iterator["Batch"]:
        for start in range(0, len(self), size):
            rows = slice(start, start + size)
            if isinstance(self.inputs, dict):
                yield Batch({k: v[rows] if _has_rows(v) else v for k, v in self.inputs.items()})
            else:
                yield Batch(self.inputs[rows])

    @property
    def mask(self) -> Tensor | None:
        """Which tokens are not padding, under the name that tokenisers give it."""
        return self.inputs.get("attention_mask") if isinstance(self.inputs, dict) else None

    def run(self, model: nn.Module) -> None:
        """Call the model, with copies on its device and in its precision."""
        like = next((p for p in model.parameters() if p.is_floating_point()), None)

        def moved(value: Any) -> Any:
            if not isinstance(value, Tensor):
                return value
            if like is None:
                return value.clone()
            precision = like.dtype if value.is_floating_point() else value.dtype
            return value.to(like.device, precision, copy=True)

        if isinstance(self.inputs, dict):
            model(**{key: moved(value) for key, value in self.inputs.items()})
        else:
            model(moved(self.inputs))


def is_one_batch(inputs: object) -> bool:
    return isinstance(inputs, Arrayish | Mapping)


def as_batch(inputs: object) -> Batch:
    if isinstance(inputs, Mapping):
        return Batch(
            {k: _as_tensor(v) if isinstance(v, Arrayish) else v for k, v in inputs.items()}
        )
    if not isinstance(inputs, Arrayish):
        raise InputError(
            "A batch of inputs must be a tensor, an array or a dict of the model's keyword "
            f"arguments, not a {type(inputs).__name__}."
        )
    return Batch(_as_tensor(inputs))


def batches_of(inputs: object, has_sources: bool) -> Iterator[tuple[Batch, Any]]:
    """Each batch, with the sources that came with it unless the caller `has_sources`."""
    if isinstance(inputs, Dataset):
        inputs = DataLoader(inputs, batch_size=256)
    if has_sources and isinstance(inputs, DataLoader):
        sampler = getattr(inputs.batch_sampler, "sampler", inputs.sampler)
        if isinstance(sampler, SHUFFLERS) or getattr(sampler, "shuffle", False):
            raise InputError(
                "The loader shuffles, so its samples would meet the wrong sources. Pass "
                "shuffle=False, or have it yield (inputs, sources) and pass sources=None."
            )
    for item in inputs if isinstance(inputs, Iterable) and not is_one_batch(inputs) else [inputs]:
        batch, *rest = item if isinstance(item, tuple | list) and item else [item]
        if not has_sources and not rest:
            raise InputError("With sources=None, inputs must be a loader of (inputs, sources).")
        yield as_batch(batch), None if has_sources else rest[0]


def _as_tensor(values: Any) -> Tensor:
    if isinstance(values, Tensor):
        return values.to_dense()
    try:
        return torch.from_numpy(as_array(values, "inputs").copy())
    except TypeError as error:
        raise InputError(f"The inputs must be numbers: {error}") from error


def _has_rows(value: object) -> bool:
    return isinstance(value, Tensor) and value.dim() > 0
