"""Compare two ways of making sources dependent, at equal multiinformation."""

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.replication.core.intervals import Estimate, estimate


def shared_range_gap(first: pd.DataFrame, second: pd.DataFrame, score: str) -> Estimate:
    """The first series' score less the second's, averaged over their shared multiinformation.

    Each series has a row a run, with the columns `seed`, `multiinformation` and `score`. A seed
    gives one curve of each, and so one gap; the interval is over seeds. A NaN score, from a failed
    run, makes the result NaN.
    """
    gaps = []
    for seed in first.seed.unique():
        curves = [curve(series[series.seed == seed], score) for series in (first, second)]
        low, high = max(x[0] for x, _ in curves), min(x[-1] for x, _ in curves)
        knots = np.unique(np.concatenate([x for x, _ in curves]).clip(low, high))
        gap = np.interp(knots, *curves[0]) - np.interp(knots, *curves[1])
        gaps.append(np.trapezoid(gap, knots) / (high - low) if high > low else np.nan)
    return estimate(gaps)


def curve(runs: pd.DataFrame, score: str) -> tuple[Array, Array]:
    """The score against rising multiinformation."""
    means = runs.groupby("multiinformation")[score].mean(skipna=False)
    return means.index.to_numpy(), means.to_numpy()


def series(runs: pd.DataFrame, manipulation: str) -> pd.DataFrame:
    """The rows of one `manipulation`, with the independent sources from which every one starts."""
    return runs[runs.manipulation.isin(["independent", manipulation])]
