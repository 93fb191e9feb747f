"""The subspace correlation of recorded neurons, free of the bias that noise adds."""

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.metrics.difference_scheme import difference_scheme
from neuropriors.metrics.subspaces import half_neuron_spread, size_ratio, split_half_correlation
from neuropriors.replication.experiments.memory.recordings import Recordings

NOT_RECORDED = pd.DataFrame(
    columns=["correlation", "low", "high", "size_ratio", "neurons"], dtype=float
)


def recorded_alignment(recordings: Recordings) -> pd.DataFrame:
    """One row: Eq. 118 across independent halves of the trials, with a 95% interval.

    The spread over random halves of the neurons (App. I.2) estimates the standard error.
    """
    halves = [difference_scheme(half[:, 0], recordings.pairs) for half in recordings.halves]
    first, second = np.concatenate(halves, axis=1)
    correlation = _across_halves(first, second)
    _, error = half_neuron_spread(_across_halves, first, second)
    ratio = size_ratio(*difference_scheme(recordings.means[:, 0], recordings.pairs))
    row = correlation, correlation - 1.96 * error, correlation + 1.96 * error, ratio, first.shape[1]
    return pd.DataFrame([row], columns=NOT_RECORDED.columns, dtype=float)


def _across_halves(first: Array, second: Array) -> float:
    """Each argument holds an encoding from one half of the trials above that from the other."""
    (first_a, first_b), (second_a, second_b) = np.split(first, 2), np.split(second, 2)
    return split_half_correlation((first_a, second_a), (first_b, second_b))
