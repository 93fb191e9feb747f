"""The modularity metric that suits a set of sources."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from neuropriors.errors import InputError, did_you_mean
from neuropriors.inputs import as_array, check_row_order
from neuropriors.metrics import cinfom, linear_cinfom, tuning_modularity
from neuropriors.metrics.samples import named_columns

METRICS: dict[str, Callable[..., Any]] = {
    # A model does not drift, however its inputs are sorted.
    "tuning_modularity": partial(tuning_modularity, interleaved=True),
    # The paper's settings for a noise-free model with one sample a condition.
    "cinfom": partial(cinfom, neighbours=2, noise=0.01),
    "linear_cinfom": partial(linear_cinfom, conditional=True),
}


def as_sources(sources: Any) -> pd.DataFrame:
    """Samples x sources, from a frame, an array, a tensor or a dict of columns."""
    if isinstance(sources, pd.DataFrame):
        return sources.reset_index(drop=True)
    if not isinstance(sources, Mapping):
        return named_columns(sources, "sources", "source")
    check_row_order(**{str(name): column for name, column in sources.items()})
    columns = {name: as_array(column, str(name)) for name, column in sources.items()}
    if len({column.shape for column in columns.values()}) > 1 or any(
        c.ndim != 1 for c in columns.values()
    ):
        raise InputError("Each of the sources must be one column, with a value a sample.")
    return pd.DataFrame(columns)


def check_metric(metric: str | None) -> None:
    if metric is not None and metric not in METRICS:
        raise InputError(f"Unknown metric {metric!r}. {did_you_mean(str(metric), METRICS)}")


def choose_metric(sources: pd.DataFrame) -> str:
    """Compare conditions if some differ in one source alone, and otherwise regress on them."""
    if sources.shape[1] < 2:
        raise InputError("Modularity compares sources, so it needs at least two.")
    if sources.isna().any(axis=None):
        raise InputError("The sources have missing values. Drop those samples.")
    codes = np.column_stack([pd.factorize(column)[0] for _, column in sources.items()])
    conditions = np.unique(codes, axis=0)
    # How many values a source takes, on average, while the others stay fixed.
    crossing = min(
        len(conditions) / len(np.unique(np.delete(conditions, source, axis=1), axis=0))
        for source in range(codes.shape[1])
    )
    if crossing > 1 and len(sources) >= 2 * len(conditions):
        return "tuning_modularity"
    return "cinfom" if crossing >= 1.5 else "linear_cinfom"


def as_quantities(sources: pd.DataFrame) -> pd.DataFrame:
    """The sources as numbers to regress on. Two categories are 0 and 1; more have no order."""
    quantities = sources.copy()
    for name, column in sources.items():
        if not pd.api.types.is_numeric_dtype(column):
            if column.nunique() > 2:
                raise InputError(
                    f"{name!r} has {column.nunique()} categories, which linear_cinfom can't use, "
                    "and the other metrics need samples that differ in one source alone. Bin the "
                    "continuous sources, or use more samples."
                )
            quantities[name] = pd.Series(pd.factorize(column)[0]).where(column.notna())
    return quantities
