"""What panels and claims read, and the column by which they know a run that missed its task."""

from collections.abc import Mapping

import pandas as pd

Tables = Mapping[str, pd.DataFrame]


def mark_solved(runs: pd.DataFrame, limit: float) -> pd.DataFrame:
    """The runs with a `solved` column: not `failed`, and with an `error` below `limit`."""
    return runs.assign(solved=~runs.failed & (runs.error < limit))
