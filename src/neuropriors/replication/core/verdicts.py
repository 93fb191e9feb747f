"""From a statistic over seeds to a verdict."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtrit

Outcome = Literal["holds", "fails", "inconclusive", "untested"]


@dataclass(frozen=True)
class Estimate:
    """A mean with its 95% interval, which is unbounded for one value and NaN after a failed run."""

    mean: float
    low: float
    high: float

    def above(self, threshold: float) -> Outcome:
        """Whether the whole interval lies above `threshold`."""
        if self.low > threshold:
            return "holds"
        return "fails" if self.high <= threshold else "inconclusive"

    def below(self, threshold: float) -> Outcome:
        """Whether the whole interval lies below `threshold`."""
        return Estimate(-self.mean, -self.high, -self.low).above(-threshold)

    def between(self, low: float, high: float) -> Outcome:
        """Whether the whole interval lies between two thresholds."""
        return all_of(self.above(low), self.below(high))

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


@dataclass(frozen=True)
class Value:
    """A number that a finding reports: an estimate, or one with no sampling error.

    One that the test compares with a threshold has a `verdict`; any other is only shown.

    >>> gap = Value("gap", estimate([1, 2, 3]), ".1f").above(0)
    >>> str(gap), gap.verdict
    ('gap: 2.0 [-0.5, 4.5]', 'inconclusive')
    """

    name: str
    number: Estimate | float
    spec: str = ".3f"  # the format in which it is shown
    verdict: Outcome | None = None

    @property
    def estimate(self) -> Estimate:
        if isinstance(self.number, Estimate):
            return self.number
        return Estimate(*[float(self.number)] * 3)

    def above(self, threshold: float) -> Self:
        return replace(self, verdict=self.estimate.above(threshold))

    def below(self, threshold: float) -> Self:
        return replace(self, verdict=self.estimate.below(threshold))

    def between(self, low: float, high: float) -> Self:
        return replace(self, verdict=self.estimate.between(low, high))

    def passes(self, condition: object) -> Self:
        """For a test that has no sampling error and is no plain threshold."""
        return replace(self, verdict=exactly(condition))

    def __str__(self) -> str:
        return f"{self.name}: {self.number:{self.spec}}"


@dataclass(frozen=True)
class Finding:
    """The outcome of a claim's test under one reading."""

    verdict: Outcome
    values: tuple[Value, ...]
    note: str = ""

    @classmethod
    def of(cls, *values: Value, note: str = "") -> Self:
        """The finding on a claim that needs every judged value. The note names any that misses.

        >>> Finding.of(Value("rise", 1).above(0), Value("fall", -1).above(0)).note
        'Fails for: fall.'
        """
        parts = {value.name: value.verdict for value in values if value.verdict}
        sentences = [
            f"{words} for: {'; '.join(names)}."
            for verdict, words in [("fails", "Fails"), ("inconclusive", "Undecided")]
            if len(parts) > 1 and (names := [name for name in parts if parts[name] == verdict])
        ]
        verdict = all_of(*(value.verdict for value in values if value.verdict))
        return cls(verdict, values, " ".join([*sentences, note]).strip())

    @property
    def our_value(self) -> str:
        """The values in words."""
        return "; ".join(map(str, self.values)) or "not measured"

    @property
    def deciding(self) -> Value | None:
        """The first value that fails, or else is undecided, or else holds, or else is shown."""
        order = ["fails", "inconclusive", "holds", None]
        return min(self.values, key=lambda value: order.index(value.verdict), default=None)

    def unless(self, doubt: object, reason: str) -> Self:
        """This finding, made inconclusive if `doubt` is true."""
        if not doubt:
            return self
        return replace(self, verdict="inconclusive", note=f"{reason} {self.note}".strip())

    def if_solved(self, runs: pd.DataFrame) -> Self:
        """This finding, unless one of the runs behind it is not marked as `solved`."""
        missed = (~runs.solved).sum()
        return self.unless(missed, f"{missed} of {len(runs)} runs did not solve their task.")


def estimate(values: ArrayLike) -> Estimate:
    """Student's interval for the mean of independent values, usually one a seed.

    >>> f"{estimate([1, 2, 3]):.2f}"
    '2.00 [-0.48, 4.48]'
    """
    sample = np.asarray(values, dtype=float)
    if len(sample) < 2:
        return interval(sample.mean(), np.inf, 1)
    return interval(sample.mean(), sample.var(ddof=1) / len(sample), len(sample) - 1)


def proportion(values: ArrayLike) -> Estimate:
    """The same for a share, an accuracy or a score, whose interval stays between 0 and 1."""
    return estimate(values).within(0, 1)


def difference(first: ArrayLike, second: ArrayLike) -> Estimate:
    """Welch's interval for the mean of `first` less the mean of `second`, which are unpaired."""
    samples = [np.asarray(values, dtype=float) for values in (first, second)]
    gap, sizes = samples[0].mean() - samples[1].mean(), np.array([len(s) for s in samples])
    if sizes.min() < 2:
        return interval(gap, np.inf, 1)
    variances = np.array([sample.var(ddof=1) for sample in samples]) / sizes
    total = variances.sum()
    return interval(gap, total, 1 / ((variances / total) ** 2 / (sizes - 1)).sum() if total else 1)


def interval(mean: float, variance: float, freedom: float) -> Estimate:
    """The 95% interval of a mean whose variance is estimated with that many degrees of freedom."""
    half = stdtrit(freedom, 0.975) * np.sqrt(variance)
    return Estimate(float(mean), float(mean - half), float(mean + half))


def exactly(condition: object) -> Outcome:
    """The verdict of a test that has no sampling error."""
    return "holds" if condition else "fails"


def all_of(*verdicts: Outcome) -> Outcome:
    """The verdict on a claim that needs every part: one failure decides it."""
    if "fails" in verdicts:
        return "fails"
    return "holds" if set(verdicts) == {"holds"} else "inconclusive"
