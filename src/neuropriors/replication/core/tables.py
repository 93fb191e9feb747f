"""What panels and claims read, and how an analysis makes it from runs."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

import pandas as pd

from neuropriors.replication.core.runs import Run

Tables = Mapping[str, pd.DataFrame]
Rows: TypeAlias = Mapping[str, Any] | pd.DataFrame  # one row, or any number


def tabulate(runs: Iterable[Run], measure: Callable[[Run], Mapping[str, Rows]]) -> Tables:
    """Tables of what `measure` finds in each run, beside the run's condition, seed and labels.

    A run that failed is not measured. A table with one row a run still lists it, as `failed`, with
    False in each column of truths, such as `solved`, and with no other value.

    >>> runs = [Run("a", 0, {}), Run("a", 1, {}, failed=True)]
    >>> tabulate(runs, lambda run: {"scores": {"error": 0.1, "solved": True}})["scores"]
      condition  seed  failed  error  solved
    0         a     0   False    0.1    True
    1         a     1    True    NaN   False
    """
    found = [(run, {} if run.failed else measure(run)) for run in runs]
    tables = {}
    for name, example in {name: rows for _, own in found for name, rows in own.items()}.items():
        if isinstance(example, pd.DataFrame):
            parts = (about(run) | dict(own[name]) for run, own in found if name in own)
            tables[name] = pd.concat(map(pd.DataFrame, parts), ignore_index=True)
        else:
            untrue = dict.fromkeys(pd.DataFrame([example]).select_dtypes(bool), False)
            tables[name] = pd.DataFrame(
                about(run) | {"failed": run.failed, **own.get(name, untrue)} for run, own in found
            )
    return tables


def table_of(runs: Iterable[Run], measure: Callable[[Run], Rows]) -> pd.DataFrame:
    """`tabulate` for one table."""
    return tabulate(runs, lambda run: {"table": measure(run)})["table"]


def about(run: Run) -> dict[str, Any]:
    """The columns that say which run a row is of."""
    return {"condition": run.condition, "seed": run.seed, **run.labels}


def mark_solved(runs: pd.DataFrame, limit: float) -> pd.DataFrame:
    """The runs with a `solved` column: not `failed`, and with an `error` below `limit`."""
    return runs.assign(solved=~runs.failed & (runs.error < limit))
