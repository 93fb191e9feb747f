"""The statistics that the memory claims share. Each takes rows of a `runs` table."""

import pandas as pd

from neuropriors.replication.core.intervals import Estimate, difference, proportion

ALIGNED = 0.03  # the least absolute subspace correlation that counts as alignment
TUNED = 0.1  # the share of a neuron's variance that an effect must explain to count
MANY = 0.2  # the share of active neurons that counts as many
WITH, WITHOUT, CORRELATED = "with replacement", "without replacement", "correlated"


def absolute_correlation(runs: pd.DataFrame, sampling: str) -> Estimate:
    """The mean over seeds under one sampling."""
    return proportion(runs[runs.sampling == sampling].correlation.abs())


def excess_correlation(runs: pd.DataFrame, sampling: str, baseline: str) -> Estimate:
    """How far the absolute correlation under one sampling exceeds that under another."""
    return difference(*(runs[runs.sampling == s].correlation.abs() for s in (sampling, baseline)))
