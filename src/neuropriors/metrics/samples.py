"""Samples as every metric takes them: checked, named, and coded as classes where discrete."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from neuropriors.arrays import Array
from neuropriors.errors import InputError
from neuropriors.inputs import as_array, as_floats, check_row_order


@dataclass(frozen=True)
class Samples:
    """Activity (samples x neurons, floats) beside the sources that it may encode."""

    activity: Array
    neurons: tuple[str, ...]
    sources: pd.DataFrame


def paired_samples(activity: ArrayLike, sources: ArrayLike, allow_missing: bool = False) -> Samples:
    """Check that activity and sources describe the same samples. Data frames keep their names."""
    check_row_order(activity=activity, sources=sources)
    responses = named_columns(activity, "activity", "neuron")
    variables = named_columns(sources, "sources", "source")
    if len(responses) != len(variables):
        raise InputError(
            f"The activity has shape {responses.shape} and the sources {variables.shape}. "
            "Both need a row a sample."
        )
    if variables.shape[1] < 2:
        raise InputError("Modularity compares sources, so it needs at least two.")
    for name, column in variables.items():
        if column.nunique() < 2:
            raise InputError(f"{name!r} takes only one value. Leave it out.")
    values = as_floats(responses, "activity")
    if np.isinf(values).any() or (not allow_missing and np.isnan(values).any()):
        raise InputError("The activity has missing or infinite values. Drop those samples.")
    return Samples(values, tuple(responses.columns), variables)


def named_columns(data: ArrayLike, name: str, prefix: str) -> pd.DataFrame:
    """`data` as samples x columns, named `prefix` 0, 1, ... unless it is a data frame."""
    if isinstance(data, pd.DataFrame):
        if any(dtype.kind == "c" for dtype in data.dtypes):
            raise InputError(f"`{name}` is complex. Give its real part or its magnitude.")
        return data.rename(columns=str).reset_index(drop=True)
    array = as_array(data, name)
    if array.ndim not in (1, 2) or array.size == 0:
        raise InputError(f"Expected samples x {prefix}s, but got shape {array.shape}.")
    table = array.reshape(len(array), -1)
    return pd.DataFrame(table, columns=[f"{prefix} {i}" for i in range(table.shape[1])], copy=False)


def same_samples(is_recorded: Array) -> Iterator[tuple[Array, Array]]:
    """From samples x neurons: each set of samples that some neurons share, and those neurons."""
    sharing: dict[bytes, list[int]] = {}
    for neuron, pattern in enumerate(np.packbits(is_recorded, axis=0).T):
        sharing.setdefault(pattern.tobytes(), []).append(neuron)
    for columns in sharing.values():
        yield np.flatnonzero(is_recorded[:, columns[0]]), np.array(columns)


def level_codes(sources: pd.DataFrame) -> Array:
    """Samples x sources, each source's levels numbered from 0 in sorted order."""
    codes = np.column_stack([pd.factorize(column, sort=True)[0] for _, column in sources.items()])
    if (codes < 0).any():
        raise InputError("The sources have missing values. Drop those samples.")
    return codes


def joint_classes(codes: Array) -> Array:
    """One class, numbered from 0, for each distinct row of `codes` (samples x sources)."""
    classes = np.zeros(len(codes), dtype=np.intp)
    for column in codes.T:
        classes = np.unique(classes * (column.max() + 1) + column, return_inverse=True)[1]
    return classes


def probabilities(weights: ArrayLike | None, samples: int) -> Array:
    """Sample weights scaled to sum to 1; equal if there are none."""
    values = np.ones(samples) if weights is None else as_floats(weights, "weights")
    if values.shape != (samples,):
        raise InputError(f"Expected {samples} weights, one a sample, but got shape {values.shape}.")
    if not np.isfinite(values).all() or (values < 0).any() or not values.any():
        raise InputError("Weights must be finite and not negative, and some must be positive.")
    return values / values.sum()
