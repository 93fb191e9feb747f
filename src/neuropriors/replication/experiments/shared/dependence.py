"""Compare two ways of making sources dependent, at equal multiinformation."""

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.replication.core.intervals import Estimate, estimate


def corner_gap(runs: pd.DataFrame, other: str, score: str) -> Estimate:
    """The `shared_range_gap` of a cut corner over another manipulation."""
    return shared_range_gap(series(runs, "corner"), series(runs, other), score)


def shared_range_gap(first: pd.DataFrame, second: pd.DataFrame, score: str) -> Estimate:
    """The first series' score less the second's, averaged over their shared multiinformation.

    Each series has a row a run, with the columns `seed`, `multiinformation` and `score`. A seed
    gives one curve of each, and so one gap; the interval is over seeds. The mean is always the gap
    between the two mean curves, however many runs are missing: where a seed lacks a run, or its
    score is NaN, the other seeds' mean stands in, and their deviations from it grow to match.
    """
    first, second = (runs.dropna(subset=score) for runs in (first, second))
    seeds = np.union1d(first.seed, second.seed)
    if first.empty or second.empty:
        return estimate([])
    (x, ours), (other_x, theirs) = (curves(runs, score, seeds) for runs in (first, second))
    low, high = max(x[0], other_x[0]), min(x[-1], other_x[-1])
    if high <= low:
        return estimate([])
    knots = np.unique(np.concatenate([x, other_x]).clip(low, high))
    gaps = [
        np.interp(knots, x, one) - np.interp(knots, other_x, other)
        for one, other in zip(ours, theirs, strict=True)
    ]
    return estimate(np.trapezoid(gaps, knots) / (high - low))


def curves(runs: pd.DataFrame, score: str, seeds: Array) -> tuple[Array, Array]:
    """Rising multiinformation, and each seed's scores there: seeds x levels, with no gaps."""
    table = runs.pivot_table(score, "seed", "multiinformation").reindex(seeds)
    deviations = (table - table.mean()) * len(seeds) / table.count()
    return table.columns.to_numpy(), (table.mean() + deviations.fillna(0)).to_numpy()


def series(runs: pd.DataFrame, manipulation: str) -> pd.DataFrame:
    """The rows of one `manipulation`, with the independent sources from which every one starts."""
    return runs[runs.manipulation.isin(["independent", manipulation])]
