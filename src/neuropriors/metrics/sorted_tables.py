"""Tell a table that was sorted afterwards from a task that was run in blocks, when both drift."""

from collections.abc import Mapping

import numpy as np
from scipy.special import eval_legendre

from neuropriors.arrays import Array
from neuropriors.metrics.cohorts import Cohort
from neuropriors.metrics.modularity import ROUNDING

DEGREES = 1, 2, 3  # of the polynomials that describe a time course
SIGNIFICANT = 2.3  # standard errors


def is_one_run_each(labels: Array) -> bool:
    """Whether all the trials with each label, numbered from 0, are together."""
    return bool(np.count_nonzero(np.diff(labels)) == labels.max())


def drift_restarts(labelled: Mapping[Cohort, Array]) -> bool:
    """Whether the runs of each cohort's labels all span the same time, as sorting leaves them.

    Then each run repeats the session's time course, and its slope does not carry over from one
    run's mean to the next, as that of a steady trend would.
    """
    runs = [
        (cohort, np.append(0, np.cumsum(np.diff(key) != 0))) for cohort, key in labelled.items()
    ]
    sums = np.sum([_course_products(*each, degree) for each in runs for degree in DEGREES], axis=0)
    between, between_squares, between_scale, within, within_scale = sums
    carried, slopes = np.sum([_slope_products(*each) for each in runs], axis=0)
    return bool(
        between > SIGNIFICANT * np.sqrt(2 * max(between_squares, 0))
        and between * within_scale > within * between_scale / 2
        and carried < slopes / 2
    )


def _course_products(cohort: Cohort, runs: Array, degree: int) -> list[float]:
    """Products of a polynomial's coefficients in two runs and in one, summed over neurons.

    Each comes with what it would be if every run had a coefficient of 1.
    """
    moments, spread = _moments(cohort, runs, degree)
    scores = moments / np.sqrt(spread + ROUNDING)[:, None]  # with the variance of a residual
    own, neurons = (scores**2).sum(axis=1), len(cohort.neurons)
    gram = scores @ scores.T if len(scores) < neurons else scores.T @ scores
    squares = np.bincount(runs, (cohort.residuals**2).sum(axis=1))
    noise = squares / np.maximum(np.bincount(runs) - 1, 1) * (spread > ROUNDING)
    return [
        (scores.sum(axis=0) ** 2).sum() - own.sum(),
        (gram**2).sum() - (own**2).sum(),
        neurons * (np.sqrt(spread).sum() ** 2 - spread.sum()),
        (own - noise).sum(),
        neurons * spread.sum(),
    ]


def _slope_products(cohort: Cohort, runs: Array) -> list[float]:
    """The slope within runs, times that across runs and times itself, summed over neurons."""
    moments, spread = _moments(cohort, runs, degree=1)
    within, error = moments.sum(axis=0) / spread.sum(), cohort.residuals.var(axis=0) / spread.sum()
    position = 2 * (runs - runs.mean())  # a run is 2 long, as Legendre's polynomials take it
    across = position @ cohort.activity / (position @ position)
    return [within @ across, within @ within - error.sum()]


def _moments(cohort: Cohort, runs: Array, degree: int) -> tuple[Array, Array]:
    """Each run's residuals times a polynomial in time (runs x neurons), and its sum of squares."""
    lengths = np.bincount(runs)
    starts = lengths.cumsum() - lengths
    shape = eval_legendre(
        degree, (2 * (np.arange(len(runs)) - starts[runs]) + 1) / lengths[runs] - 1
    )
    shape -= (np.bincount(runs, shape) / lengths)[runs]
    return np.add.reduceat(shape[:, None] * cohort.residuals, starts), np.bincount(runs, shape**2)
