"""Recordings reduced to each neuron's trials, mean and scatter in each condition."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import betainc
from tqdm import tqdm

from neuropriors.arrays import Array
from neuropriors.errors import InputError
from neuropriors.metrics.cinfom import conditioning
from neuropriors.metrics.modularity import ROUNDING
from neuropriors.metrics.samples import Samples, joint_classes, level_codes

# Neurons are taken in blocks of about this many values, so that temporary arrays stay small.
BLOCK = 10**6


@dataclass(frozen=True)
class Conditions:
    """The distinct combinations of the variables' levels."""

    of_trial: Array
    levels: Array  # conditions x variables, numbered from 0


@dataclass(frozen=True)
class Responses:
    """Conditions x neurons. Where a neuron has no trial of a condition, all three are 0."""

    trials: Array
    means: Array
    scatter: Array  # the sum of squares about the mean

    @property
    def spare_trials(self) -> Array:
        """Each neuron's trials beyond the first of a condition: the noise's degrees of freedom."""
        return np.maximum(self.trials - 1, 0).sum(axis=0)

    @property
    def noise(self) -> Array:
        """Each neuron's variance within a condition."""
        return self.scatter.sum(axis=0) / np.maximum(self.spare_trials, 1)

    @property
    def p_values(self) -> Array:
        """The F test that a neuron's mean is the same in every condition."""
        mean = (self.trials * self.means).sum(axis=0) / np.maximum(self.trials.sum(axis=0), 1)
        between = (self.trials * (self.means - mean) ** 2).sum(axis=0)
        total = between + self.scatter.sum(axis=0)
        explained = between / np.where(total > 0, total, 1)
        return f_test(explained, (self.trials > 0).sum(axis=0), self.trials.sum(axis=0))


def f_test(explained: Array, conditions: Array | int, trials: Array | int) -> Array:
    """The p value of a one-way analysis of variance, from the share of variance explained."""
    within, between = np.maximum(trials - conditions, 1), np.maximum(conditions - 1, 1)
    return betainc(within / 2, between / 2, np.clip(1 - explained, 0, 1))


def find_conditions(samples: Samples) -> Conditions:
    """The conditions of a recording, which must repeat and let each variable vary on its own."""
    codes = level_codes(samples.sources)
    if joint_classes(codes).max() + 1 == len(codes):
        raise InputError(
            "Every condition has one trial, and telling tuning from noise needs repeats. "
            "Bin continuous variables, or use linear_cinfom, which needs none."
        )
    # Levels are numbered by the activity that they evoke, so that seeded simulations and shuffles
    # don't depend on what the levels are called or on the order of the trials.
    drive = sum(np.nansum(block, axis=1) for block in standardised_blocks(samples.activity))
    for column in codes.T:
        evoked = np.lexsort([np.bincount(column), np.bincount(column, drive).round(6)])
        column[:] = np.argsort(evoked)[column]
    of_trial = conditioning(codes, tuple(samples.sources.columns))[0]
    return Conditions(of_trial, codes[np.unique(of_trial, return_index=True)[1]])


def summarise(activity: Array, conditions: Conditions) -> Responses:
    """The responses in standardised `activity` (trials x neurons, NaN for a missing trial)."""
    present = ~np.isnan(activity)
    values = np.where(present, activity, 0)
    trials = group_sums(conditions.of_trial, present.astype(float))
    means = group_sums(conditions.of_trial, values) / np.maximum(trials, 1)
    scatter = group_sums(conditions.of_trial, present * (values - means[conditions.of_trial]) ** 2)
    return Responses(trials, means, np.where(scatter > ROUNDING, scatter, 0))


def group_sums(groups: Array, values: Array) -> Array:
    """The sum of the rows of `values` in each group."""
    rows = len(groups)
    return csr_array((np.ones(rows), (groups, np.arange(rows)))) @ values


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


def standardised_blocks(activity: Array) -> Iterator[Array]:
    """`standardised` activity, a block of neurons at a time."""
    width = max(1, BLOCK // len(activity))
    for start in range(0, activity.shape[1], width):
        yield standardised(np.ascontiguousarray(activity[:, start : start + width]))


def with_progress(neurons: Iterable[int], doing: str, shown: bool) -> Iterable[int]:
    """A loop over neurons that, if `shown`, gets a bar on stderr once it has run two seconds."""
    return tqdm(
        neurons, desc=doing, unit="neuron", delay=2, mininterval=1, leave=False, disable=not shown
    )
