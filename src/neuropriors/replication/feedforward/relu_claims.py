"""The test that several claims share: that a ReLU describes most of a network's active neurons."""

import pandas as pd
from numpy.typing import ArrayLike

from neuropriors.replication.core.verdicts import Value, estimate

VARIANCE, NEURONS = 0.9, 0.8
WELL_DESCRIBED = f"explains {VARIANCE:.0%} of the variance of {NEURONS:.0%} of active"


def share_described(active: pd.DataFrame, fit: str, seeds: ArrayLike) -> Value:
    """The share of a seed's neurons whose `fit` is good. A seed with none leaves it undecided."""
    shares = (active[fit] >= VARIANCE).groupby(active.seed).mean().reindex(seeds)
    return Value("share described", estimate(shares), ".2f").above(NEURONS)
