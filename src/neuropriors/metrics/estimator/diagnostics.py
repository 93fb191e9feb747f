"""Checks of the model against the data: drift, autocorrelation, artefacts and missed tuning."""

from math import prod

import numpy as np

from neuropriors.arrays import Array
from neuropriors.errors import InputError
from neuropriors.metrics.estimator.intervals import noise_variance, sums_by
from neuropriors.metrics.estimator.model import (
    DRIFT_COSINES,
    Model,
    Terms,
    cosines,
    orthonormal,
    residual,
)
from neuropriors.metrics.estimator.tuning import FOLDS
from neuropriors.metrics.samples import joint_classes

# A variable whose levels each come in one block has 0.85 of its variance in slow cosines, or more.
SLOW_SHARE = 0.8
LAGS = 10  # of the autocorrelation that is held against `interleaved`
TOLERATED_EXCESS = 0.2  # of an effect's variance, from autocorrelation in rows said to be sorted
FENCE = 2  # times a neuron's usual range: an artefact lies further than this outside that range
PREDICTED = 0.2  # of its distance from that range: what the other samples foretell of a response


def blocked_variable(terms: Terms, rows: Array) -> str | None:
    """The first variable, if any, whose values don't come back in the course of `rows`."""
    for basis in terms.bases:
        curves = orthonormal(basis.columns[rows] - basis.columns[rows].mean(axis=0))
        slow = cosines(len(rows), min(2 * curves.shape[1] + 3, len(rows) // 2))
        if ((slow.T @ curves) ** 2).sum() > SLOW_SHARE * curves.shape[1]:
            return basis.name
    return None


def refuse_autocorrelated(activity: Array, terms: Terms, rows: Array, model: Model) -> Array:
    """Stop if a variable and the noise both carry over from row to row; or say in which neurons.

    Sorting interleaved trials does that in one way only: each run of equal rows then spans the
    session, and repeats its drift. So a time course that all the runs share is taken out first.
    """
    count, lags = len(rows), range(1, min(LAGS, len(rows) // 4) + 1)
    curves = [basis.columns[rows] - basis.columns[rows].mean(0) for basis in terms.bases]
    slow = [c for c in curves if (c[1:] * c[:-1]).sum() > (0.2 + 3 / count**0.5) * (c**2).sum()]
    if not slow:
        return np.zeros(activity.shape[1], dtype=bool)
    design, span = np.hstack(slow), model.span
    starts = np.flatnonzero(np.append(True, np.diff(design, axis=0).any(axis=1)))
    lengths = np.diff(starts, append=count)
    if len(np.unique(design[starts], axis=0)) == len(starts):
        phase = (np.arange(count) - starts.repeat(lengths) + 0.5) / lengths.repeat(lengths)
        waves = np.arange(1, min(np.median(lengths) // 2, 2 * DRIFT_COSINES) + 1)
        span = orthonormal(np.hstack([span, np.cos(np.pi * np.outer(phase, waves))]))
    noise = residual(activity - activity.mean(axis=0, dtype=float), span)
    spread = np.sqrt((noise**2).sum(axis=0) / max(count - span.shape[1], 1))
    is_noisy = spread > 1e-6 * np.abs(activity).max(axis=0)
    noise /= np.where(is_noisy, spread, np.inf)
    # By how much autocorrelation raises the variance of a fitted effect: each row's part in that.
    excess, by_neuron = np.zeros(count), np.zeros(len(spread))
    for lag in lags:
        weight = 2 * (design[lag:] * design[:-lag]).sum() / (design**2).sum()
        products = noise[lag:] * noise[:-lag] + (span[lag:] * span[:-lag]).sum(1, keepdims=True)
        excess[lag:] += weight * products @ is_noisy / max(is_noisy.sum(), 1)
        by_neuron += weight * products.sum(axis=0) / count
    if excess.mean() > max(TOLERATED_EXCESS, 3.5 * excess.std() / np.sqrt(count)):
        raise InputError(
            "The activity contradicts `interleaved=True`: its noise carries over from one row to "
            "the next, as the variables do, so drift would pass for tuning. Leave that option "
            "out, and give the rows in the order in which they were recorded."
        )
    return by_neuron > 1 + 8 * np.sqrt(LAGS / count)  # twice the variance, by four standard errors


def clip_artefacts(activity: Array, model: Model, folds: Array) -> tuple[Array, Array]:
    """The activity with each artefact at the end of its neuron's usual range, and their numbers.

    That range is what five samples in three folds reach, so it holds bursts that recur, however
    sparse they are. A value far outside it is a response, and stays, if the model partly predicts
    it from the other samples. So do outliers that together less than double the neuron's variance.
    """
    stretches = [activity[folds == fold] for fold in np.unique(folds)]
    ends = np.sort([(own.min(axis=0), own.max(axis=0)) for own in stretches], axis=0)
    ordered, omitted = np.sort(activity, axis=0), len(stretches) // 16
    low = np.maximum(ends[omitted, 0], ordered[2 * omitted], dtype=float)
    high = np.minimum(ends[-1 - omitted, 1], ordered[-1 - 2 * omitted], dtype=float)
    clipped = np.clip(activity, low, high)
    excess = activity - clipped
    is_artefact = (np.abs(excess) > FENCE * (high - low)) & (high > low)
    if is_artefact.any():
        unpredicted = residual(activity, model.span) / model.slack[:, None]
        is_artefact &= unpredicted * excess > (1 - PREDICTED) * excess**2
        is_artefact &= (is_artefact * excess**2).mean(axis=0) > clipped.var(axis=0)
    return np.where(is_artefact, clipped, activity), is_artefact.sum(axis=0)


def finest_cells(terms: Terms) -> list[Array | None]:
    """Samples that would share any tuning that a term misses, or None if it can miss none.

    There is an entry for each variable and covariate, and a last one for the interactions.
    """
    cells: list[Array | None] = []
    for basis in (*terms.bases, *terms.covariates):
        repeats = basis.levels.max() < len(basis.levels) / 2
        own = basis.levels if repeats or basis.is_complete else basis.bins(basis.samples / 8)
        cells.append(None if basis.is_complete else own)
    levels = [basis.size + 1 for basis in terms.bases if basis.is_complete]
    smooth = len(terms.bases) - len(levels)
    if not smooth and len(terms.is_main) + 1 == prod(levels):
        return [*cells, None]
    bins = max((terms.bases[0].samples / (8 * prod(levels))) ** (1 / max(smooth, 1)), 3)
    coarse = [basis.levels if basis.is_complete else basis.bins(bins) for basis in terms.bases]
    return [*cells, joint_classes(np.column_stack(coarse))]


def agreement(values: Array, cells: list[Array | None], rows: Array, folds: Array) -> Array:
    """Columns x cells x folds: the covariance of `values` with their cell's mean in the other half.

    Noise does not carry over from one half of a session to the other, so for residuals the sum
    over folds is the variance of the tuning that the model missed.
    """
    found = np.zeros((values.shape[1], len(cells), FOLDS))
    for index, own in enumerate(cells):
        if own is not None:
            halves = 2 * own[rows] + (folds >= FOLDS // 2)
            counts, other = np.bincount(halves, minlength=2 * own.max() + 2), halves ^ 1
            means = sums_by(halves, values, len(counts)) / np.maximum(counts, 1)[:, None]
            paired = max(np.count_nonzero(counts[other]), 1)
            found[:, index] = sums_by(folds, values * means[other], FOLDS).T / paired
    return found


def missed_share(missed: Array, variances: Array, errors: float = 4) -> float:
    """What a term misses, over all the tuning found; or 0, if within so many standard `errors`.

    `missed` is its neurons x folds of `agreement`, in which each product is counted twice.
    """
    error = np.sqrt(2 * noise_variance(missed - missed.mean(axis=1, keepdims=True)))
    is_clear = missed.sum() > errors * error + 1e-9
    return float(missed.sum() / max(variances.sum(), 1e-9)) if is_clear else 0.0
