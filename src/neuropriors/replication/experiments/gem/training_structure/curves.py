"""Curves over training, as the claims read them: their peaks, and their falls."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from neuropriors.replication.core.intervals import Estimate, estimate

# A condition's values, seeds x snapshots, by the condition's name.
Curves = Mapping[str, pd.DataFrame]


def curves(table: pd.DataFrame, column: str) -> Curves:
    means = table.groupby(["condition", "seed", "batches"])[column].mean()
    return {name: means[name].unstack() for name in table.condition.unique()}


def named(table: pd.DataFrame, kind: str, least: int = 0, most: float = np.inf) -> list[str]:
    """The conditions of a kind whose gene counts lie in a range, fewest genes first."""
    runs = table.sort_values("genes")
    return list(runs[(runs.kind == kind) & runs.genes.between(least, most)].condition.unique())


def peak(curve: pd.DataFrame) -> int:
    """The snapshot at which the mean is highest. Noise would raise each run's own maximum."""
    return curve.mean().fillna(-np.inf).idxmax()


def last_over_peak(curve: pd.DataFrame) -> Estimate:
    return estimate(curve.iloc[:, -1] / curve[peak(curve)]).within(0, np.inf)


def trough_over_peak(curve: pd.DataFrame) -> Estimate:
    """The share that is left after the curve's deepest fall from an earlier peak.

    Of many noisy snapshots some pair always falls, so the other seeds choose each seed's pair.
    """
    shares = []
    for seed, own in curve.iterrows():
        others = curve.drop(index=seed).mean()
        trough = (others / others.cummax()).fillna(np.inf).idxmin()
        shares.append(own[trough] / own[others.loc[:trough].fillna(-np.inf).idxmax()])
    return estimate(shares).within(0, np.inf)
