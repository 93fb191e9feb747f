"""Means over seeds, with their 95% intervals."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit


@dataclass(frozen=True)
class Estimate:
    """A mean with its 95% interval, which is unbounded for one value and NaN for none."""

    mean: float
    low: float
    high: float

    def within(self, least: float, most: float) -> "Estimate":
        """With the interval cut to the range that the quantity can take.

        No verdict on a threshold inside that range changes.

        >>> f"{estimate([0.8, 1, 1]).within(0, 1):.2f}"
        '0.93 [0.65, 1.00]'
        """
        if not np.isfinite(self.low):
            return self
        # An estimator's own noise can leave the mean just outside the range.
        least, most = min(least, self.mean), max(most, self.mean)
        return Estimate(self.mean, max(self.low, least), min(self.high, most))

    def __format__(self, spec: str) -> str:
        spec = spec or ".3f"
        if not np.isfinite(self.low):
            return f"{self.mean:{spec}} (no interval)"
        return f"{self.mean:{spec}} [{self.low:{spec}}, {self.high:{spec}}]"


def estimate(values: ArrayLike) -> Estimate:
    """Student's interval for the mean of independent values, usually one a seed.

    >>> f"{estimate([1, 2, 3]):.2f}"
    '2.00 [-0.48, 4.48]'
    """
    sample = np.asarray(values, dtype=float)
    if len(sample) < 2:
        return interval(sample[0] if len(sample) else np.nan, np.inf, 1)
    return interval(sample.mean(), sample.var(ddof=1) / len(sample), len(sample) - 1)


def proportion(values: ArrayLike) -> Estimate:
    """The same for a share, an accuracy or a score, whose interval stays between 0 and 1."""
    return estimate(values).within(0, 1)


def difference(first: ArrayLike, second: ArrayLike) -> Estimate:
    """Welch's interval for the mean of `first` less the mean of `second`, which are unpaired."""
    samples = [np.asarray(values, dtype=float) for values in (first, second)]
    gap = estimate(samples[0]).mean - estimate(samples[1]).mean
    sizes = np.array([len(sample) for sample in samples])
    if sizes.min() < 2:
        return interval(gap, np.inf, 1)
    variances = np.array([sample.var(ddof=1) for sample in samples]) / sizes
    total = variances.sum()
    return interval(gap, total, 1 / ((variances / total) ** 2 / (sizes - 1)).sum() if total else 1)


def interval(mean: float, variance: float, freedom: float) -> Estimate:
    """The 95% interval of a mean whose variance is estimated with that many degrees of freedom."""
    half = stdtrit(freedom, 0.975) * np.sqrt(variance)
    return Estimate(float(mean), float(mean - half), float(mean + half))
