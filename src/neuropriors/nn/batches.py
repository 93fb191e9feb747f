"""A user's inputs and sources, as tensors or as a loader, in batches that a model can run."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
import torch
from scipy.sparse import sparray, spmatrix
from torch import Tensor, nn
from torch.utils import data

from neuropriors.errors import InputError
from neuropriors.inputs import as_array, check_row_order
from neuropriors.metrics.samples import named_columns

SHUFFLERS = data.RandomSampler, data.SubsetRandomSampler, data.WeightedRandomSampler
BATCH_SIZE = 256
Arrayish = Tensor | np.ndarray | pd.DataFrame | sparray | spmatrix


class Batch:
    """A model's argument, under the key "", or its keyword arguments; with a row a sample."""

    def __init__(self, inputs: object) -> None:
        if not isinstance(inputs, Arrayish | Mapping):
            raise InputError(
                "A batch of inputs must be a tensor, an array or a dict of the model's keyword "
                f"arguments, not a {type(inputs).__name__}."
            )
        given = inputs if isinstance(inputs, Mapping) else {"": inputs}
        self.tensors = {key: _as_tensor(v) for key, v in given.items() if _has_rows(v)}
        self.settings = {key: v for key, v in given.items() if not _has_rows(v)}
        lengths = {len(tensor) for tensor in self.tensors.values()}
        if len(lengths) != 1:
            raise InputError(f"The inputs need a row a sample, but have {sorted(lengths)} rows.")
        self.samples = lengths.pop()

    def split(self, size: int) -> Iterator["Batch"]:
        for at in range(0, self.samples, size):
            yield Batch({k: v[at : at + size] for k, v in self.tensors.items()} | self.settings)

    def run(self, model: nn.Module) -> None:
        """Call the model, with copies on its device and in its precision."""
        like = next((p for p in model.parameters() if p.is_floating_point()), None)
        keywords = dict(self.settings)
        for key, tensor in self.tensors.items():
            precision = like.dtype if like is not None and tensor.is_floating_point() else None
            copied = tensor.to(dtype=precision, copy=True)
            keywords[key] = copied if like is None else copied.to(like.device)
        positional = [keywords.pop("")] if "" in keywords else []
        model(*positional, **keywords)


def run_batches(inputs: Any, sources: Any, run: Callable[[Batch], None]) -> pd.DataFrame:
    """Pass each batch of the inputs to `run`, and return the sources, with a row a sample."""
    check_row_order(inputs=inputs, sources=sources)
    parts, samples = [] if sources is None else [_as_sources(sources)], 0
    for item in _items(inputs, in_order=sources is not None):
        first, *rest = item if isinstance(item, tuple | list) and item else [item]
        if sources is None:
            if not rest:
                raise InputError("With sources=None, inputs must be a loader of (inputs, sources).")
            # A loader collates a sample's tuple of sources into a list of columns.
            is_columns = isinstance(rest[0], list | tuple) and hasattr(rest[0][0], "dim")
            parts.append(_as_sources(dict(enumerate(rest[0])) if is_columns else rest[0]))
        batch, known = Batch(first), sum(map(len, parts))
        samples += batch.samples
        if samples > known or (sources is None and samples < known):
            break
        for part in batch.split(BATCH_SIZE):
            run(part)
    if not samples:
        raise InputError("The inputs hold no samples.")
    if samples != (known := sum(map(len, parts))):
        found = f"at least {samples}" if samples > known else samples
        raise InputError(f"The inputs have {found} samples and the sources {known}.")
    return pd.concat(parts, ignore_index=True)


def _items(inputs: Any, in_order: bool) -> Iterable[Any]:
    if isinstance(inputs, data.Dataset):
        return data.DataLoader(inputs, BATCH_SIZE)
    if in_order and isinstance(inputs, data.DataLoader):
        sampler = getattr(inputs.batch_sampler, "sampler", inputs.sampler)
        if isinstance(sampler, SHUFFLERS) or getattr(sampler, "shuffle", False):
            raise InputError(
                "The loader shuffles, so its samples would meet the wrong sources. Pass "
                "shuffle=False, or have it yield (inputs, sources) and pass sources=None."
            )
    is_one = isinstance(inputs, Arrayish | Mapping) or not isinstance(inputs, Iterable)
    return [inputs] if is_one else inputs


def _as_sources(sources: Any) -> pd.DataFrame:
    if not isinstance(sources, Mapping):
        return named_columns(sources, "sources", "source")
    check_row_order(**{str(name): column for name, column in sources.items()})
    columns = {name: as_array(column, str(name)) for name, column in sources.items()}
    if [len(shape) for shape in {column.shape for column in columns.values()}] != [1]:
        raise InputError("Each of the sources must be one column, with a value a sample.")
    return pd.DataFrame(columns)


def _as_tensor(values: Any) -> Tensor:
    if isinstance(values, Tensor):
        return values.to_dense()
    try:
        return torch.from_numpy(as_array(values, "inputs").copy())
    except TypeError as error:
        raise InputError(f"The inputs must be numbers: {error}") from error


def _has_rows(value: object) -> bool:
    return isinstance(value, Arrayish) and value.ndim > 0
