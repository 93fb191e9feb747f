"""From noisy selectivities to a score and its interval, by way of what twins would give."""

from dataclasses import dataclass

import numpy as np

from neuropriors.arrays import Array
from neuropriors.metrics.twins import Twins

DRAWS = 2000  # of the bootstrap
TAIL = 0.025
# Twins are Gaussian and additive and neurons are not, so what they show is taken to have a standard
# error of this share of their greatest bias.
TWIN_ERROR = 0.1
LEAST_SLOPE = 0.05  # of the twins' selectivity against the truth; 1 without noise


@dataclass(frozen=True)
class Estimate:
    """A population's mean selectivity, freed of bias."""

    score: float
    interval: tuple[float, float]  # 95%
    degrees_of_freedom: float  # of the interval: few if it rests on few neurons or sessions
    greatest_bias: float  # the most by which weak signal could have moved the uncorrected score
    signal: float  # tuning variance over noise variance, averaged over all the tested neurons


@dataclass(frozen=True)
class Calibration:
    """The mean corrected selectivity that neurons of each true selectivity would show.

    Neurons differ, so a population can lie anywhere in the convex hull of these points: one mean
    allows a range of truths, which shrinks to a point as the signal grows.
    """

    truth: Array
    mean: Array
    variance: Array  # of one neuron
    twins: float  # behind each mean

    @classmethod
    def of(cls, twins: Twins | None) -> "Calibration":
        """What the `twins` show. Without noise there are none, and nothing to correct."""
        if twins is None:
            return cls(np.arange(2.0), np.arange(2.0), np.zeros(2), np.inf)
        measured = np.ma.masked_invalid(twins.measured)
        mean, variance = measured.mean(axis=1).filled(0.5), measured.var(axis=1).filled(1)
        mean[-1] = max(mean[-1], mean[0] + LEAST_SLOPE)
        return cls(twins.truth, mean, variance, max(measured.count(axis=1).min(), 1))

    def least(self, measured: float) -> float:
        """The lowest true score of a population that is expected to show `measured` or more."""
        return float(self._truths(np.clip(measured, self.mean[0], self.mean.max())).min())

    def greatest(self, measured: float) -> float:
        """The highest true score of a population that is expected to show `measured` or less."""
        return float(self._truths(np.clip(measured, self.mean.min(), self.mean[-1])).max())

    def score(self, measured: float) -> float:
        """The middle of the true scores that `measured` allows."""
        return (self.least(measured) + self.greatest(measured)) / 2

    def _truths(self, measured: float) -> Array:
        """The truth of each mixture of two kinds of twin that has this mean."""
        below, above = np.nonzero((self.mean[:, None] <= measured) & (measured <= self.mean))
        gap = self.mean[above] - self.mean[below]
        share = (measured - self.mean[below]) / np.where(gap > 0, gap, 1)
        return np.clip(self.truth[below] + share * (self.truth[above] - self.truth[below]), 0, 1)


def estimate(
    corrected: Array,
    sessions: Array,
    shared_variance: float,
    calibration: Calibration,
    signal: float,
    rng: np.random.Generator,
    draws: int = DRAWS,
) -> Estimate:
    """The score of neurons with these `corrected` selectivities, from these `sessions`.

    `shared_variance` is what noise that the neurons share adds to the variance of their mean.
    """
    neurons, mean = len(corrected), float(corrected.mean())
    score = calibration.score(mean)

    # A Bayesian bootstrap, with one more neuron at the far end of the scale for each limit
    # (Gaffke's bound), since a few neurons that agree say little about those not recorded.
    sums, weights = np.zeros((2, draws))
    for start in range(0, neurons, 200):
        some = corrected[start : start + 200]
        drawn = rng.standard_exponential((draws, len(some)))
        sums, weights = sums + drawn @ some, weights + drawn.sum(axis=1)
    extra = rng.standard_exponential(draws)
    low, high = (sums + calibration.mean[[0, -1], None] * extra) / (weights + extra)

    # The neurons' spread includes their noise, unless they are few and agree by chance.
    noise = calibration.variance[np.abs(calibration.truth - score).argmin()]
    resampled = corrected.var() / (neurons + 1)
    variance = max(noise / neurons - resampled, 0) + noise / calibration.twins
    bias = float(np.abs(calibration.mean - calibration.truth).max())
    variance += (TWIN_ERROR * bias) ** 2
    errors = rng.normal(size=draws) * np.sqrt(variance + shared_variance)
    between, spare_sessions = _session_variance(corrected, sessions)
    freedom = max(neurons - 1, 1)
    if (excess := between - resampled - shared_variance) > 0:
        errors += rng.standard_t(spare_sessions, draws) * np.sqrt(excess)
        freedom = min(freedom, spare_sessions * (between / excess) ** 2)

    # A mean far past either end of the scale is chance, and no evidence of being nearer that end.
    error = (low + errors).std()
    low += errors - max(mean - calibration.mean[-1] - error, 0)
    high += errors + max(calibration.mean[0] - mean - error, 0)
    lowest = calibration.least(np.quantile(low, TAIL))
    highest = calibration.greatest(np.quantile(high, 1 - TAIL))
    return Estimate(score, (min(lowest, score), max(highest, score)), freedom, bias, signal)


def _session_variance(corrected: Array, sessions: Array) -> tuple[float, int]:
    """The variance of the mean as sessions are left out in turn, and its degrees of freedom."""
    session = np.unique(sessions, return_inverse=True)[1]
    if (count := int(session.max()) + 1) == 1:
        return 0.0, 0
    sizes = np.bincount(session)
    without = (corrected.sum() - np.bincount(session, corrected)) / (len(corrected) - sizes)
    return float((count - 1) * without.var()), count - 1
