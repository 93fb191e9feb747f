"""Drift: activity that wanders from trial to trial, which passes for tuning if levels repeat."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import solve_banded

from neuropriors.arrays import Array
from neuropriors.metrics.cohorts import Cohort
from neuropriors.metrics.modularity import ROUNDING
from neuropriors.metrics.responses import summarise
from neuropriors.metrics.samples import joint_classes
from neuropriors.metrics.sorted_tables import drift_restarts, is_one_run_each

LAGS = np.arange(1, 31)
SIGNIFICANT = 3.3  # standard errors: one-sided, 1 in 2,000
# Drift too faint to be that sure of already passes for tuning across blocks. So where the blocks
# can't come from sorting the table by condition, less evidence is enough.
SUSPICIOUS = 2.5
# A variable is blocked if its levels persist as they would in runs of this many trials.
BLOCK_LENGTH = 4
# If more of the neurons than this drift plainly, the others are not trusted either.
DRIFTING_SHARE = 0.1


@dataclass(frozen=True)
class Drift:
    """What drift does to each neuron's test and noise."""

    confounded: Array  # its drift can't be told from tuning to a blocked variable
    inflation: Array  # of the variance of its means, where levels repeat only briefly
    blocked: Array  # for each variable, whether it comes in blocks
    sorted_afterwards: bool = False  # the drift shows that the blocks are only the table's order

    @property
    def verdict(self) -> str | None:
        """In a word; None if no drift was found that could matter."""
        if self.confounded.any():
            return "confounded"
        if (self.inflation > 1).any():
            return "allowed for"
        return "sorted" if self.sorted_afterwards else None


def no_drift(neurons: int, variables: int) -> Drift:
    """The verdict on trials that are known to be interleaved."""
    return Drift(np.zeros(neurons, dtype=bool), np.ones(neurons), np.zeros(variables, dtype=bool))


def find_drift(cohorts: list[Cohort], neurons: int, variables: int) -> Drift:
    """Look for drift wherever a variable's levels repeat more than they would in random order."""
    drift = no_drift(neurons, variables)
    block_lengths, sort_keys, repeating = {}, {}, {}
    for cohort in cohorts:
        levels = cohort.anova.levels[cohort.of_trial]
        persistence = np.array([_autocorrelation(column) for column in levels.T])
        run_lengths = 1 + 2 * persistence.cumsum(axis=1).max(axis=1)
        if (in_blocks := run_lengths >= BLOCK_LENGTH).any():
            drift.blocked[in_blocks] = True
            block_lengths[cohort] = run_lengths[in_blocks].min()
            keys = cohort.of_trial, joint_classes(levels[:, in_blocks]), *levels.T
            if (key := next(filter(is_one_run_each, keys), None)) is not None:
                sort_keys[cohort] = key
        elif persistence.any():
            repeating[cohort] = persistence[run_lengths.argmax()]

    if _drifting(dict.fromkeys(repeating, LAGS[-1]), neurons).any():
        for cohort, weights in repeating.items():
            # Bartlett's formula for the variance of a product of two autocorrelated series.
            covariance = _lagged_products(cohort, weights).sum(axis=0)
            variance = (cohort.residuals**2).sum(axis=0) + ROUNDING
            drift.inflation[cohort.neurons] = 1 + 2 * np.maximum(covariance / variance, 0)
    confounded = _drifting(block_lengths, neurons)
    if confounded.any() and sort_keys and drift_restarts(sort_keys):
        rest = {cohort: each for cohort, each in block_lengths.items() if cohort not in sort_keys}
        return replace(drift, confounded=_drifting(rest, neurons), sorted_afterwards=True)
    return replace(drift, confounded=confounded)


def _autocorrelation(levels: Array) -> Array:
    """How much more often than by chance a level recurs at each lag; all 0 if not significantly."""
    trials, counts = len(levels), np.bincount(levels)
    chance = counts @ (counts - 1) / (trials * (trials - 1))
    excess = np.array([((levels[lag:] == levels[:-lag]) - chance).sum() for lag in LAGS])
    correlation = excess / trials / (1 - chance)
    # The error for two levels, which is the largest. Blocks that alternate cancel at long lags.
    errors = np.sqrt((1 / LAGS).cumsum() / trials)
    return correlation * ((correlation / np.sqrt(LAGS)).cumsum() > SIGNIFICANT * errors).any()


def _drifting(block_lengths: Mapping[Cohort, float], neurons: int) -> Array:
    """The neurons of these cohorts that drift; all of them if that is more than a few."""
    among, plain = np.zeros((2, neurons), dtype=bool)
    # Summed within a trial first, so that noise which the neurons share is not counted many times.
    pooled = np.zeros((3, max((cohort.rows[-1] + 1 for cohort in block_lengths), default=0)))
    for cohort, length in block_lengths.items():
        # Further apart than about a fifth of a block, drift is lost with the block's mean.
        products = _lagged_products(cohort, np.exp(-5 * LAGS / length))
        is_plain = _standard_score(products) > SIGNIFICANT
        among[cohort.neurons], plain[cohort.neurons] = True, is_plain
        for total, terms in zip(pooled, (products, *_continuity(cohort, length)), strict=True):
            total[cohort.rows] += terms[:, ~is_plain].sum(axis=1)
    within, around, trend = _standard_score(pooled.T)
    may_be_sorted = all(is_one_run_each(cohort.of_trial) for cohort in block_lengths)
    evidence = max(within, (within + around) / np.sqrt(2), trend)
    is_widespread = evidence > (SIGNIFICANT if may_be_sorted else SUSPICIOUS)
    return among if is_widespread or plain.sum() > DRIFTING_SHARE * among.sum() else plain


def _lagged_products(cohort: Cohort, weights: Array) -> Array:
    """Trials x neurons: each residual times a weighted sum of earlier ones. 0 without drift."""
    of_trial, residuals = cohort.of_trial, cohort.residuals
    # Taking out a condition's mean makes its residuals anticorrelated, by the mean's variance.
    same, earlier = np.zeros(len(of_trial)), np.zeros(residuals.shape)
    for lag, weight in zip(LAGS, weights, strict=True):
        same[lag:] += weight * (of_trial[lag:] == of_trial[:-lag])
        earlier[lag:] += weight * residuals[:-lag]
    return residuals * earlier + same[:, None] * cohort.responses.mean_errors[of_trial]


def _continuity(cohort: Cohort, length: float) -> list[Array]:
    """Trials x neurons: each residual times the means around it, and times their steady trend.

    Tuning steps from one block's mean to the next. Drift is already on its way before the step,
    which shows even if the blocks are too short for it to correlate their residuals.
    """
    of_trial, decay = cohort.of_trial, np.exp(-1 / length)
    means, time = cohort.responses.means[of_trial], np.linspace(-1, 1, len(of_trial))
    # x[t] = means[t] + decay * x[t - 1], solved as a system: scipy.signal is slow to import.
    recursion = np.outer([1, -decay], np.ones(len(of_trial)))
    before, after = (solve_banded((1, 0), recursion, each) for each in (means, means[::-1]))
    courses = before + after[::-1], np.outer(time, time @ means)
    return [cohort.residuals * (c - summarise(c, of_trial).means[of_trial]) for c in courses]


def _standard_score(terms: Array) -> Array:
    return terms.sum(axis=0) / np.sqrt((terms**2).sum(axis=0) + ROUNDING)
