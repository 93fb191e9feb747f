"""The linear encoding model: a curve for each variable, interactions, covariates and drift."""

from collections.abc import Sequence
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
MAX_COEFFICIENTS = 300  # of the interactions, with the first hundred of the main effects
LONE = 0.9  # a sample with more leverage has no repeat to show its noise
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
    """The main effects, covariates and interactions, which all the sessions share."""

    bases: Sequence[Basis]
    covariates: Sequence[Basis]
    interactions: tuple[tuple[int, ...], ...]  # the variables of each, by rising order
    curves: tuple[int, ...]  # how many of each variable's enter its interactions

    @cached_property
    def of_coefficient(self) -> Array:
        """Each coefficient's term. The main effects come first."""
        sizes = [basis.size for basis in self.bases]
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

    @cached_property
    def is_main(self) -> Array:
        return self.of_coefficient < len(self.bases)


def choose_terms(bases: Sequence[Basis], covariates: Sequence[Basis]) -> Terms:
    """The fullest interactions that leave half of the samples to measure the noise."""
    main = sum(basis.size for basis in bases)
    room = min(bases[0].samples // 2 - main, MAX_COEFFICIENTS - min(main, 100))
    fine, coarse = zip(*(basis.in_interactions for basis in bases), strict=True)
    count, is_factorial = len(bases), all(basis.is_complete for basis in bases)
    for curves, highest in ((fine, count if is_factorial else 2), (fine, 2), (coarse, 2)):
        orders = range(2, highest + 1)
        if sum(comb(count, order) for order in orders) <= room:
            terms = tuple(term for order in orders for term in combinations(range(count), order))
            if sum(prod(curves[i] for i in term) for term in terms) <= room:
                return Terms(bases, covariates, terms, curves)
    return Terms(bases, covariates, (), ())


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

    @cached_property
    def slack(self) -> Array:
        """The share of each sample's noise that stays in its residual."""
        return np.maximum(1 - leverage(self.span), 1 - LONE)


def make_model(terms: Terms, rows: Array, in_time: bool, is_lone: Array | None = None) -> Model:
    """The model on `rows`, with drift if they are `in_time` order.

    A sample that `is_lone` informs the main effects, but no interaction may rest on it.
    """
    count, term = len(rows), terms.of_coefficient[terms.is_main]
    drift = min(DRIFT_COSINES, count // 40) if in_time else 0
    covariates = (basis.columns[rows] for basis in terms.covariates)
    known = orthonormal(np.hstack([cosines(count, drift + 1), *covariates]))
    shared = np.hstack([basis.columns[rows] for basis in terms.bases])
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
    if is_lone is not None:
        left -= left @ (np.linalg.pinv(left[is_lone], 0.1) @ left[is_lone])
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
    blocks = [_covariance(basis, rows) for basis in terms.bases]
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


def cosines(samples: int, count: int) -> Array:
    """Samples x `count`: the slowest orthonormal cosines, from the constant on."""
    waves = np.cos(np.pi * np.outer(np.arange(samples) + 0.5, np.arange(count)) / samples)
    return waves / np.linalg.norm(waves, axis=0)


def leverage(span: Array) -> Array:
    """How far each sample decides its own fitted value."""
    return np.einsum("tp,tp->t", span, span)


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
    for index, basis in enumerate(terms.bases):
        own, rest = term == index, term != index
        cross = gram[np.ix_(own, rest)]
        explained = cross @ np.linalg.pinv(gram[np.ix_(rest, rest)], 1e-9, hermitian=True) @ cross.T
        seen = curves[:, own].T @ curves[:, own]
        shares, contrasts = np.linalg.eigh(seen - gram[np.ix_(own, own)] + explained)
        is_lost = shares > 1 - UNIQUE_SHARE
        if seen.trace() < 0.5:
            raise Determined(f"{basis.name!r} takes only one value. Leave it out.")
        # Without its trend, a variable would seem to have lost its neurons to the others.
        has_no_trend = basis.is_signed and (contrasts[0, is_lost] ** 2).sum() > 0.9
        if has_no_trend or is_lost.sum() > round(seen.trace()) / 2:
            raise Determined(
                f"{basis.name!r} is determined by the other variables, the covariates or slow "
                "drift, so tuning to it can't be told from those. Leave it or one of them out."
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
