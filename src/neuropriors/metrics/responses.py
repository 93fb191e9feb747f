"""Recordings reduced to each neuron's mean and variance in each condition."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array
from tqdm import tqdm

from neuropriors.arrays import Array
from neuropriors.errors import InputError
from neuropriors.metrics.cinfom import conditioning
from neuropriors.metrics.modularity import ROUNDING
from neuropriors.metrics.samples import Samples, joint_classes, level_codes

# Neurons are taken in blocks of about this many values, so that temporary arrays stay small.
BLOCK = 10**6
# Conditions count equally, however often they were shown, unless they have fewer trials than this.
ENOUGH_TRIALS = 10


@dataclass(frozen=True)
class Conditions:
    """The distinct combinations of the variables' levels."""

    of_trial: Array
    levels: Array  # conditions x variables, numbered from 0
    column_of_source: Array  # where each of the user's sources stands in `levels`


@dataclass(frozen=True)
class Responses:
    """Neurons that were recorded on the same trials, in the conditions that they saw."""

    trials: Array  # of each condition
    means: Array  # conditions x neurons
    variances: Array  # conditions x neurons; ignored where a condition has one trial
    # Conditions x covariates: the error that an estimated slope adds to the means, for unit noise.
    slope_errors: Array | None = None

    @property
    def noise(self) -> Array:
        """Each neuron's variance within a condition."""
        weights = np.minimum(self.trials - 1, ENOUGH_TRIALS)
        return weights @ self.variances / max(weights.sum(), ROUNDING)

    @property
    def mean_errors(self) -> Array:
        """The squared standard error of each mean, from its own condition's variance."""
        trials = self.trials[:, None]
        return np.where(trials > 1, self.variances, self.noise) / trials

    def standard_error(self, gradient: Array) -> Array:
        """For each neuron, that of a function with this `gradient` in its means."""
        variance = (gradient**2 * self.mean_errors).sum(axis=0)
        if self.slope_errors is not None:
            variance += ((self.slope_errors.T @ gradient) ** 2).sum(axis=0) * self.noise
        return np.sqrt(variance)

    def take(self, neurons: Array) -> "Responses":
        """Some of the neurons."""
        return replace(self, means=self.means[:, neurons], variances=self.variances[:, neurons])


def find_conditions(samples: Samples) -> Conditions:
    """The conditions of a recording, which must repeat and let each variable vary on its own."""
    codes = level_codes(samples.sources)
    if joint_classes(codes).max() + 1 == len(codes):
        raise InputError(
            "Every condition has one trial, and telling tuning from noise needs repeats. "
            "Bin continuous variables, or use linear_cinfom, which needs none."
        )
    # Levels and variables are numbered by the activity that they evoke, so that seeded simulations
    # and shuffles don't depend on what they are called or on the order of rows and columns.
    drive = _population_activity(samples.activity)
    profiles = []
    for column in codes.T:
        trials, evoked = np.bincount(column), np.bincount(column, drive).round(6)
        column[:] = np.argsort(np.lexsort([trials, evoked]))[column]
        profiles.append(sorted(zip(evoked, trials, strict=True)))
    order = sorted(range(len(profiles)), key=profiles.__getitem__)
    of_trial = conditioning(codes[:, order], tuple(samples.sources.columns[order]))[0]
    first = np.unique(of_trial, return_index=True)[1]
    return Conditions(of_trial, codes[first][:, order], np.argsort(order))


def summarise(activity: Array, of_trial: Array) -> Responses:
    """The responses in `activity` (trials x neurons), whose conditions are numbered from 0."""
    trials, sums = np.bincount(of_trial), summing_matrix(of_trial)
    means = sums @ activity / trials[:, None]
    variances = sums @ (activity - means[of_trial]) ** 2 / np.maximum(trials - 1, 1)[:, None]
    return Responses(trials, means, np.where(variances > ROUNDING, variances, 0))


def summing_matrix(groups: Array) -> csr_array:
    """Groups x rows: the matrix that sums the rows in each group."""
    rows = len(groups)
    ends = np.append(0, np.bincount(groups).cumsum())
    return csr_array((np.ones(rows), np.argsort(groups, kind="stable"), ends))


def standardised(activity: Array) -> Array:
    """Each neuron at mean 0 and variance 1 over its own trials, or all 0 if it is constant."""
    present = ~np.isnan(activity)
    trials = np.maximum(present.sum(axis=0), 1)
    values = np.where(present, activity, 0)
    peak = np.abs(values).max(axis=0)
    values /= np.where(peak > 0, peak, 1)
    values = present * (values - values.sum(axis=0) / trials)
    spread = np.sqrt((values**2).sum(axis=0) / trials)
    return np.where(present, values / np.where(spread > ROUNDING, spread, np.inf), np.nan)


def _population_activity(activity: Array) -> Array:
    """The sum of the standardised neurons on each trial."""
    total, width = np.zeros(len(activity)), max(1, BLOCK // len(activity))
    for start in range(0, activity.shape[1], width):
        block = activity[:, start : start + width]
        # With several sessions, most rows hold none of these neurons.
        if (rows := ~np.isnan(block).all(axis=1)).any():
            total[rows] += np.nansum(standardised(block[rows]), axis=1)
    return total


def with_progress(neurons: Iterable[int], doing: str, shown: bool) -> Iterable[int]:
    """A loop over neurons that, if `shown`, gets a bar on stderr once it has run two seconds."""
    return tqdm(
        neurons, desc=doing, unit="neuron", delay=2, mininterval=1, leave=False, disable=not shown
    )
