"""Each neuron's noise, from its residuals: its spectrum, and what that does to the coefficients."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.fft import dct
from scipy.special import fdtrc, xlogy

from neuropriors.arrays import Array
from neuropriors.metrics.estimator.model import LONE, Model, residual

FIRST_BAND = 12  # degrees of freedom between the spectrum's first two knots; then 3 times as many
NOISELESS = 1e-11  # of a neuron's variance: rounding error in single precision


@dataclass(frozen=True, eq=False)
class Noise:
    """The noise of some neurons, each of unit variance. Every array starts with the neurons."""

    residuals: Array  # x samples
    spectrum: Array  # x knots
    variances: Array  # x samples, relative to the neuron's mean
    spread: Array  # x frequencies: the variance of each one's squared residual
    total: Array  # the residual sum of squares
    is_exact: Array


@dataclass(frozen=True, eq=False)
class _Test:
    """Orthonormal columns, and the traces that give the cumulants of the noise's part in them."""

    span: Array
    singles: Array  # knots
    pairs: Array  # knots x knots
    triples: Array

    @classmethod
    def of(cls, span: Array, by_knot: Array) -> Self:
        products = by_knot[:, None] @ by_knot
        triples = np.tensordot(products, by_knot, ((2, 3), (1, 2)))
        return cls(span, np.einsum("app->a", by_knot), np.einsum("abpp->ab", products), triples)


class NoiseModel:
    """Noise with a smooth spectrum, and a variance that may differ between samples.

    The cosine transform makes stationary noise nearly independent. Its variance is interpolated
    between a few frequencies, and solved for so as to undo what the fit took from the residuals.
    """

    def __init__(self, model: Model, in_time: bool) -> None:
        self.model, self.span = model, model.span
        self.slack = np.maximum(1 - model.leverage, 1 - LONE)
        waves = _transform(self.span)
        self.free = 1 - (waves**2).sum(axis=1)  # each frequency's residual degrees of freedom
        self.shapes = _shapes(self.free, model.drift_cosines + 1, in_time)
        fitted = self._by_knot(waves)
        mixing = (self.shapes * (2 * self.free - 1)) @ self.shapes.T
        mixing += np.einsum("apq,bpq->ab", fitted, fitted)
        self.unmixing = np.linalg.pinv(mixing, hermitian=True) @ self.shapes
        self.coefficients = self._by_knot(_transform(model.reader.T))
        nested = [slice(model.ends[0], end) for end in dict.fromkeys(model.ends[1:])]
        self.tests = [_Test.of(self.span[:, each], fitted[:, each, each]) for each in nested]

    def _by_knot(self, waves: Array) -> Array:
        """Knots x columns x columns: the covariance of projections on `waves`, for each shape."""
        return np.array([(waves.T * shape) @ waves for shape in self.shapes])

    def fit(self, activity: Array) -> Noise:
        """From samples x neurons."""
        residuals = residual(activity, self.span)
        spectrum = np.maximum(self.unmixing @ _transform(residuals) ** 2, NOISELESS).T
        level = (residuals**2).sum(axis=0) / self.free.sum()
        variances = residuals**2 / self.slack[:, None]
        is_exact = level < NOISELESS
        relative = np.where(is_exact, 1, variances / np.maximum(level, NOISELESS))
        spread = 2 * (spectrum @ self.shapes) ** 2 * self.free
        total = np.maximum(level, NOISELESS) * self.free.sum()
        return Noise(residuals.T, spectrum, relative.T, spread, total, is_exact)

    def covariance(self, noise: Noise, term: Array) -> Array:
        """Neurons x coefficients x coefficients, each term scaled by its samples' variance."""
        reach = (term[:, None] == np.unique(term)).T @ self.model.reader**2
        totals = np.maximum(reach.sum(axis=1), 1e-300)
        factor = (noise.variances @ reach.T / totals)[:, term]
        root = np.sqrt(factor)
        covariance = np.tensordot(noise.spectrum * ~noise.is_exact[:, None], self.coefficients, 1)
        return covariance * root[:, :, None] * root[:, None]

    def uncertainty(self, noise: Noise, credit: Array) -> Array:
        """Neurons x variables x variables: the relative covariance of the estimated biases."""
        by_knot = credit @ np.einsum("kpp->pk", self.coefficients)
        weights = by_knot @ self.unmixing
        pairs = (weights[:, None] * weights).reshape(len(credit) ** 2, -1)
        biases = np.maximum(noise.spectrum @ by_knot.T, 1e-300)
        covariance = (noise.spread @ pairs.T).reshape(-1, len(credit), len(credit))
        return covariance / biases[:, :, None] / biases[:, None]

    def inflation(self, noise: Noise) -> Array:
        """How many times more of each neuron's noise passes for tuning than if it were white."""
        traces = self.tests[0].singles
        return (noise.spectrum @ traces / traces.sum()) / (noise.total / self.free.sum())

    def p_values(self, activity: Array, noise: Noise) -> Array:
        """Of no tuning: Simes's combination of a test of the main effects and one of all terms."""
        each = np.sort([self._p_values(activity, noise, test) for test in self.tests], axis=0)
        return (each * len(each) / np.arange(1, len(each) + 1)[:, None]).min(axis=0)

    def _p_values(self, activity: Array, noise: Noise, test: _Test) -> Array:
        """The chance that noise like each neuron's would have so much explained by some columns.

        An F test whose degrees of freedom match three cumulants of the explained sum of squares
        under the neuron's spectrum (Buckley and Eagleson, 1988). It is made twice, allowing once
        for skew and once for unequal variances, and the larger p-value counts.
        """
        spectrum, span, traces = noise.spectrum, test.span, test.singles
        second = (spectrum @ test.pairs * spectrum).sum(axis=1)
        third = np.einsum("abc,na,nb,nc->n", test.triples, spectrum, spectrum, spectrum)
        freedom = second**3 / third**2
        spread = noise.spread @ (traces @ self.unmixing) ** 2 / (2 * freedom * second)

        def tail(squares: Array, doubt: Array) -> Array:
            ratio = 1 + (squares - spectrum @ traces) / np.sqrt(second * freedom)
            return fdtrc(freedom, 1 / np.maximum(doubt, 1 / self.free.sum()), np.maximum(ratio, 0))

        fitted = span @ (span.T @ activity)
        explained, deviance = (fitted**2).sum(axis=0), _deviance(fitted, activity)
        # What skew makes incredible as tuning is noise.
        louder = np.maximum(1 + (explained - deviance) / noise.total, 0.5)
        reach = (span**2).sum(axis=1) / span.shape[1]
        unequal = np.maximum(noise.variances @ reach, 1e-9)
        fewer = max((reach**2 / self.slack).sum() - 1 / self.free.sum(), 0)
        return np.maximum(
            tail(deviance / louder, spread), tail(explained / unequal, spread + fewer)
        )


def _transform(columns: Array) -> Array:
    return dct(columns, axis=0, norm="ortho")


def _shapes(free: Array, lowest: int, in_time: bool) -> Array:
    """Knots x frequencies: tents that sum to 1, and are linear in the period between the knots."""
    total = free.sum()
    if not in_time or total < 2 * FIRST_BAND:
        return np.ones((1, len(free)))
    marks = FIRST_BAND * 3 ** np.arange(np.log(total / FIRST_BAND / 1.5) / np.log(3))
    knots = np.array([lowest, *np.searchsorted(free.cumsum(), marks), len(free)])
    periods = 1 / np.maximum(np.arange(len(free)), 1)
    return np.array([np.interp(-periods, -1 / knots, tent) for tent in np.eye(len(knots))])


def _deviance(fitted: Array, activity: Array) -> Array:
    """The explained sum of squares, as a Poisson deviance with each neuron's own skew.

    An F test takes two spikes in a rare condition for tuning. For counts this is the G test, and
    without skew it is the sum of squares.
    """
    squares = activity**2
    step = (squares * activity).sum(axis=0) / np.maximum(squares.sum(axis=0), 1e-300)
    step = np.where(np.abs(step) < 1e-3, 1e-3, step)
    variance = np.maximum(squares.mean(axis=0), 1e-300)
    rates = np.maximum(1 + fitted * (step / variance), 0)
    return 2 * (xlogy(rates, rates) - rates + 1).sum(axis=0) * (variance / step) ** 2
