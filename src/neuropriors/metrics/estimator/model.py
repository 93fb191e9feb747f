"""The linear encoding model: a curve for each variable, interactions, covariates and drift."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import accumulate, combinations, groupby
from math import comb, prod

import numpy as np
from scipy.linalg import block_diag

from neuropriors.arrays import Array
from neuropriors.errors import InputError
from neuropriors.metrics.estimator.variables import Basis, level_weights

DRIFT_COSINES = 4  # drift slower than these is fitted, and the rest is autocorrelated noise
MAX_COEFFICIENTS = 300  # with the interactions
# A variable whose levels each come in one block has 0.85 of its variance in slow cosines, or more.
SLOW_SHARE = 0.8
LONE = 0.9  # a sample with more leverage has no repeat to show its noise
LAGS = 10  # of the autocorrelation that is held against `interleaved`
TOLERATED_EXCESS = 0.2  # of an effect's variance, from autocorrelation in rows said to be sorted
UNIQUE_SHARE = 0.01  # of a contrast's variance, which no other variable or covariate may explain


class Unidentifiable(InputError):
    """These samples can't say what a neuron is tuned to. `status` is the reason in few words."""

    status = "too few trials"


class Determined(Unidentifiable):
    """A variable is constant, or follows from the others."""

    status = "a variable doesn't vary on its own"


class Blocked(Unidentifiable):
    """A variable changes so slowly that it can't be told from drift."""

    status = "a variable can't be told from drift"


@dataclass(frozen=True, eq=False)
class Terms:
    """The main effects and interactions, which all the sessions share."""

    bases: Mapping[str, Basis]
    interactions: tuple[tuple[int, ...], ...]  # the variables of each, by rising order
    curves: tuple[int, ...]  # how many of each variable's enter its interactions

    @cached_property
    def of_coefficient(self) -> Array:
        """Each coefficient's term. The main effects come first."""
        sizes = [basis.columns.shape[1] for basis in self.bases.values()]
        sizes += [prod(self.curves[i] for i in term) for term in self.interactions]
        return np.repeat(np.arange(len(sizes)), sizes)

    @cached_property
    def credit(self) -> Array:
        """Variables x coefficients. An interaction is split evenly among its variables."""
        each = np.eye(len(self.bases))
        shares = [*each, *(each[list(term)].mean(axis=0) for term in self.interactions)]
        return np.array(shares)[self.of_coefficient].T

    @property
    def parts(self) -> Array:
        """Each variable's main effect, and last all the interactions, x coefficients."""
        return np.vstack([self.credit * self.is_main, ~self.is_main])

    @property
    def is_main(self) -> Array:
        return self.of_coefficient < len(self.bases)


def choose_terms(bases: Mapping[str, Basis], samples: int) -> Terms:
    """The fullest interactions that leave half of the samples to measure the noise."""
    room = min(samples // 2, MAX_COEFFICIENTS) - sum(b.columns.shape[1] for b in bases.values())
    fine, coarse = zip(*((b.in_interactions, b.fewest) for b in bases.values()), strict=True)
    count, is_factorial = len(bases), all(basis.is_complete for basis in bases.values())
    for curves, highest in ((fine, count if is_factorial else 2), (fine, 2), (coarse, 2)):
        orders = range(2, highest + 1)
        if sum(comb(count, order) for order in orders) <= room:
            terms = tuple(term for order in orders for term in combinations(range(count), order))
            if sum(prod(curves[i] for i in term) for term in terms) <= room:
                return Terms(bases, terms, curves)
    return Terms(bases, (), ())


@dataclass(frozen=True, eq=False)
class Model:
    """The least-squares fit on some samples.

    A term's coefficients are on orthonormal curves, so their sum of squares is the variance of
    that term: over the levels of a discrete variable, and otherwise over these samples.
    """

    reader: Array  # coefficients x samples: times the activity, the coefficients
    # Samples x orthonormal columns, which span in turn: the mean, drift and covariates;
    # what the main effects add to those; and what the interactions add.
    span: Array
    ends: tuple[int, ...]  # of those three
    to_basis: Array  # from the main effects' coefficients to those on the shared bases
    centre: Array  # the shared bases' mean over these samples
    trends: Array  # variables x coefficients: each variable's first curve
    drift_cosines: int

    @property
    def nuisance(self) -> Array:
        return self.span[:, : self.ends[0]]

    @property
    def leverage(self) -> Array:
        return np.einsum("tp,tp->t", self.span, self.span)


def make_model(terms: Terms, covariates: Sequence[Basis], rows: Array, in_time: bool) -> Model:
    """The model on `rows`, with drift if they are `in_time` order."""
    count, term = len(rows), terms.of_coefficient[terms.is_main]
    drift = min(DRIFT_COSINES, count // 40) if in_time else 0
    known = orthonormal(
        np.hstack([cosines(count, drift + 1), *(basis.columns[rows] for basis in covariates)])
    )
    shared = np.hstack([basis.columns[rows] for basis in terms.bases.values()])
    centre = shared.mean(axis=0)
    gram = (shared.T @ shared / count - np.outer(centre, centre)) * (term[:, None] == term)
    to_basis = _inverse_root(gram, 1e-4) * (term[:, None] == term)
    if count <= known.shape[1] + np.linalg.matrix_rank(to_basis, hermitian=True):
        raise Unidentifiable(
            f"{count} samples are too few to fit these variables and the noise. Leave out a "
            "variable or a covariate, or merge some of its categories."
        )
    curves = (shared - centre) @ (to_basis / np.sqrt(count))
    lost = _lost_contrasts(terms, curves, known)
    known = orthonormal(np.hstack([known, curves @ lost]))
    frames = _interactions(terms, shared, orthonormal(np.hstack([cosines(count, 1), curves])))
    design = residual(np.hstack([curves - curves @ lost @ lost.T, frames]), known)
    del shared, curves, frames  # each is as large as the design, which can have a million rows

    main, beyond = design[:, : len(term)], design[:, len(term) :]
    spans = [known, orthonormal(main)]
    left = residual(beyond, spans[1])
    unique, contrasts = np.linalg.eigh(left.T @ left)
    kept = contrasts[:, unique > UNIQUE_SHARE]
    spans.append(left @ (kept / np.sqrt(unique[unique > UNIQUE_SHARE])))
    beyond[:] = beyond @ (kept @ kept.T)
    ends = tuple(accumulate(span.shape[1] for span in spans))
    if count <= ends[-1]:
        raise Unidentifiable(f"{count} samples leave no repeats to measure the noise.")

    reader = np.linalg.pinv(design.T @ design, 1e-9, hermitian=True) / np.sqrt(count) @ design.T
    first = np.searchsorted(term, np.arange(len(terms.bases)))
    trends = gram[first] @ to_basis / np.sqrt(gram[first, first])[:, None]
    blocks = [_covariance(basis, rows) for basis in terms.bases.values()]
    covariance = to_basis @ block_diag(*blocks) @ to_basis
    undo = _inverse_root(covariance, 1e-9)
    reader[: len(term)] = covariance @ undo @ reader[: len(term)]
    return Model(reader, np.hstack(spans), ends, to_basis @ undo, centre, trends @ undo, drift)


def _covariance(basis: Basis, rows: Array) -> Array:
    """Of a variable's curves: over its levels, so that a rare one counts, or over the samples."""
    if not basis.is_complete:
        return np.atleast_2d(np.cov(basis.columns[rows].T, ddof=0))
    weights = level_weights(np.bincount(basis.levels[rows], minlength=len(basis.on_grid)))
    return np.atleast_2d(np.cov(basis.on_grid.T, aweights=weights, ddof=0))


def blocked_variable(terms: Terms, rows: Array) -> str | None:
    """The first variable, if any, whose values don't come back in the course of `rows`."""
    for name, basis in terms.bases.items():
        curves = orthonormal(basis.columns[rows] - basis.columns[rows].mean(axis=0))
        slow = cosines(len(rows), min(2 * curves.shape[1] + 3, len(rows) // 2))
        if ((slow.T @ curves) ** 2).sum() > SLOW_SHARE * curves.shape[1]:
            return name
    return None


def refuse_autocorrelated(activity: Array, terms: Terms, rows: Array, model: Model) -> Array:
    """Stop if a variable and the noise both carry over from row to row; or say in which neurons.

    Sorting interleaved trials does that in one way only: each run of equal rows then spans the
    session, and repeats its drift. So a time course that all the runs share is taken out first.
    """
    count, lags = len(rows), range(1, min(LAGS, len(rows) // 4) + 1)
    curves = [basis.columns[rows] - basis.columns[rows].mean(0) for basis in terms.bases.values()]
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


def cosines(samples: int, count: int) -> Array:
    """Samples x `count`: the slowest orthonormal cosines, from the constant on."""
    waves = np.cos(np.pi * np.outer(np.arange(samples) + 0.5, np.arange(count)) / samples)
    return waves / np.linalg.norm(waves, axis=0)


def orthonormal(columns: Array) -> Array:
    """Orthonormal columns with the same span."""
    squares, directions = np.linalg.eigh(columns.T @ columns)
    kept = squares > 1e-10 * squares.max(initial=1)
    return columns @ (directions[:, kept] / np.sqrt(squares[kept]))


def residual(values: Array, span: Array) -> Array:
    """What the orthonormal columns of `span` leave of `values`."""
    return values - span @ (span.T @ values)


def _inverse_root(gram: Array, least: float) -> Array:
    """Makes columns orthonormal while turning them least, so sessions keep the same coordinates."""
    squares, directions = np.linalg.eigh(gram)
    kept = directions[:, squares > least]
    return (kept / np.sqrt(squares[squares > least])) @ kept.T


def _lost_contrasts(terms: Terms, curves: Array, known: Array) -> Array:
    """Coefficients x contrasts that belong to no one variable, such as a blank that two share."""
    left, term = residual(curves, known), terms.of_coefficient[terms.is_main]
    gram, lost = left.T @ left, []
    for index, (name, basis) in enumerate(terms.bases.items()):
        own, rest = term == index, term != index
        cross = gram[np.ix_(own, rest)]
        explained = cross @ np.linalg.pinv(gram[np.ix_(rest, rest)], 1e-9, hermitian=True) @ cross.T
        seen = curves[:, own].T @ curves[:, own]
        shares, contrasts = np.linalg.eigh(seen - gram[np.ix_(own, own)] + explained)
        is_lost = shares > 1 - UNIQUE_SHARE
        if seen.trace() < 0.5:
            raise Determined(f"{name!r} takes only one value. Leave it out.")
        # Without its trend, a variable would seem to have lost its neurons to the others.
        has_no_trend = basis.is_signed and (contrasts[0, is_lost] ** 2).sum() > 0.9
        if has_no_trend or is_lost.sum() > round(seen.trace()) / 2:
            raise Determined(
                f"{name!r} is determined by the other variables, the covariates or slow drift, "
                "so tuning to it can't be told from those. Leave it or one of them out."
            )
        lost.append(np.eye(len(term))[:, own] @ contrasts[:, is_lost])
    return np.hstack(lost)


def _interactions(terms: Terms, shared: Array, lower: Array) -> Array:
    """Samples x coefficients: products of curves, less what the terms of lower order explain."""
    term, count = terms.of_coefficient[terms.is_main], len(shared)
    factors = [shared[:, term == i][:, :curves] for i, curves in enumerate(terms.curves)]
    frames = [np.empty((count, 0))]
    for _, same_order in groupby(terms.interactions, len):
        products = [reduce(_products, [factors[i] for i in each]) for each in same_order]
        left = residual(np.hstack(products), lower) / np.sqrt(count)
        frames.append(left @ _inverse_root(left.T @ left, 1e-4))
        lower = np.hstack([lower, orthonormal(frames[-1])])
    return np.hstack(frames)


def _products(first: Array, second: Array) -> Array:
    return (first[:, :, None] * second[:, None]).reshape(len(first), -1)
