"""Arrays as Python users hold them: masked, sparse, boolean, in a data frame or in a tensor."""

from collections.abc import Mapping
from itertools import combinations
from numbers import Integral
from os import PathLike
from typing import Any

import numpy as np

from neuropriors.arrays import Array
from neuropriors.errors import InputError


def check_seed(seed: int) -> None:
    """Stop, before any work, at a seed that NumPy would refuse."""
    if not (isinstance(seed, Integral) and seed >= 0):
        raise InputError(f"`seed` needs a whole number, 0 or more, and has {seed!r}.")


def is_path(source: Any) -> bool:
    """Whether an argument names a file, and does not hold the data itself."""
    return isinstance(source, str | PathLike)


def names_of(names: Any) -> list[str]:
    """One name or several, as a list of text."""
    if names is None:
        return []
    return [str(names)] if np.isscalar(names) else [str(name) for name in names]


def as_plain(value: Any) -> Any:
    """An argument as JSON can hold it. Data in memory become their type and shape.

    >>> as_plain({"window": (0, 0.5), "activity": np.eye(3)})
    {'window': [0, 0.5], 'activity': '<ndarray (3, 3)>'}
    """
    if value is None or isinstance(value, str | int | float | np.generic):
        return value.item() if isinstance(value, np.generic) else value
    if isinstance(value, PathLike):
        return str(value)
    if isinstance(value, dict | list | tuple) and len(value) <= 100:
        if isinstance(value, Mapping):
            return {str(key): as_plain(each) for key, each in value.items()}
        return [as_plain(each) for each in value]
    if isinstance(value, np.ndarray) and value.ndim == 1 and len(value) <= 2:
        return value.tolist()
    shape = f" {tuple(value.shape)}" if hasattr(value, "shape") else ""
    return f"<{type(value).__name__}{shape}>"


def as_array(values: Any, name: str) -> Array:
    """A dense NumPy array of numbers or text, with NaN for each masked entry.

    >>> as_array(np.ma.masked_equal([3, -1], -1), "activity")
    array([ 3., nan])
    """
    if isinstance(values, list | tuple) and any(map(_needs_unwrapping, values)):
        values = [as_array(row, name) for row in values]
    if hasattr(values, "detach"):  # a tensor, known without importing torch
        values = values.detach().cpu().to_dense()
        values = values.double() if values.is_floating_point() else values  # NumPy lacks bfloat16
    elif hasattr(values, "toarray"):
        values = values.toarray()
    try:
        array = np.asarray(values)
    except ValueError:
        array = None
    if array is None or (array.dtype == object and any(map(np.ndim, array.flat[:1000]))):
        raise InputError(f"`{name}` has rows of different lengths, and must be rectangular.")
    if array.dtype.kind == "c" or (
        array.dtype == object and any(isinstance(value, complex) for value in array.flat)
    ):
        raise InputError(f"`{name}` is complex. Give its real part or its magnitude.")
    if np.ma.is_masked(values):
        return np.where(
            values.mask, np.nan, array if array.dtype.kind in "biuf" else array.astype(object)
        )
    return array


def as_floats(values: Any, name: str) -> Array:
    """`as_array` in float64, with NaN for each missing value."""
    if hasattr(values, "isna") and np.asarray(values).dtype == object:  # pandas' NA is no float
        values = np.ma.masked_array(values, np.asarray(values.isna()))
    array = as_array(values, name)
    try:
        return np.asarray(array, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"`{name}` must be an array of numbers: {error}.") from None


def as_count(value: Any, name: str, least: int = 1) -> int:
    """A whole number, of any type."""
    number = as_floats(value, name)
    if number.ndim or not (least <= number < np.inf and number == np.floor(number)):
        raise InputError(f"`{name}` must be a whole number, at least {least}, not {value!r}.")
    return int(number)


def check_row_order(**arguments: Any) -> None:
    """Refuse data frames whose indices say that their rows are in different orders.

    Rows are paired by position. Pairing them by index instead would be as wrong for a frame
    that was built from a sorted array, and whose index says nothing.
    """
    indices = [(name, each.index) for name, each in arguments.items() if hasattr(each, "iloc")]
    for (name, index), (other_name, other) in combinations(indices, 2):
        if len(index) != len(other) or index.equals(other):
            continue
        is_shared = index.to_flat_index().isin(other.to_flat_index())
        is_unlabelled = any(each.tolist() == list(range(len(each))) for each in (index, other))
        if is_shared.all() or (is_shared.any() and not is_unlabelled):
            raise InputError(
                f"The indices of `{name}` and `{other_name}` put their rows in different orders. "
                f"Pair them by index with {other_name}.loc[{name}.index], or by position with "
                ".reset_index(drop=True) on both."
            )


def _needs_unwrapping(row: Any) -> bool:
    return hasattr(row, "detach") or np.ma.isMaskedArray(row)
