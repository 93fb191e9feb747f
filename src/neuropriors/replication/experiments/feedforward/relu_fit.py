"""How well one ReLU of one source describes each neuron (range paper, App. D.4)."""

from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from neuropriors.arrays import Array
from neuropriors.replication.core.intervals import proportion
from neuropriors.replication.core.verdicts import Value

# What the claims ask of a fit.
VARIANCE, NEURONS = 0.9, 0.8
WELL_DESCRIBED = f"explains {VARIANCE:.0%} of the variance of {NEURONS:.0%} of active"


def relu_fit(activity: Array, sources: Array, kinks: ArrayLike = (0.0,)) -> pd.DataFrame:
    """Each neuron's best least-squares fit by gain * max(0, sign * (centred source - kink)).

    A row a neuron: `source` (a column's index), `sign`, `kink`, and `explained`, the share of its
    variance that the fit explains. That is NaN for a constant neuron, and can be negative because
    the fit has no intercept. The default is the theory's bias-free ReLU.

    >>> sources = np.array([[a, b] for a in range(5) for b in range(5)])
    >>> relu_fit(np.maximum(2 - sources[:, [1]], 0), sources)
       source  sign  kink  explained
    0       1    -1   0.0        1.0
    """
    candidates = pd.DataFrame(
        product(range(sources.shape[1]), (1, -1), np.ravel(kinks)),
        columns=["source", "sign", "kink"],
    )
    source, sign, kink = (candidates[column].to_numpy() for column in candidates)
    curves = np.maximum(sign * ((sources - sources.mean(axis=0))[:, source] - kink), 0)
    norms = np.linalg.norm(curves, axis=0)
    activity = activity.astype(float)
    captured = ((curves / np.where(norms > 0, norms, 1)).T @ activity) ** 2

    residual = (activity**2).sum(axis=0) - captured.max(axis=0)
    spread = np.where(np.ptp(activity, axis=0) > 0, len(activity) * activity.var(axis=0), np.nan)
    best = candidates.iloc[captured.argmax(axis=0)].reset_index(drop=True)
    return best.assign(explained=1 - residual / spread)


def share_described(active: pd.DataFrame, fit: str) -> Value:
    """The share of a run's neurons whose `fit` is good, over the seeds of one condition."""
    shares = (active[fit] >= VARIANCE).groupby(active.seed).mean()
    return Value("share of neurons that fit", proportion(shares), ".2f").above(NEURONS)
