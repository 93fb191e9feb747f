"""Each neuron's noise, from its residuals: its spectrum, and what that does to the coefficients."""

import numpy as np
from scipy.fft import dct
from scipy.special import fdtrc

from neuropriors.arrays import Array
from neuropriors.metrics.estimator.intervals import simes
from neuropriors.metrics.estimator.model import Model, leverage, residual

FIRST_BAND = 12  # degrees of freedom between the spectrum's first two knots; then 3 times as many
NOISELESS = 1e-11  # of a neuron's variance: rounding error in single precision


class _Test:
    """Orthonormal columns, and the traces that give the cumulants of the noise's part in them."""

    def __init__(self, span: Array, by_knot: Array) -> None:
        self.span, products = span, by_knot[:, None] @ by_knot
        self.singles, self.pairs = np.einsum("app->a", by_knot), np.einsum("abpp->ab", products)
        self.triples = np.tensordot(products, by_knot, ((2, 3), (1, 2)))


class NoiseModel:
    """Noise with a smooth spectrum, and a variance that may differ between samples.

    The cosine transform makes stationary noise nearly independent. Its variance is interpolated
    between a few frequencies, and solved for so as to undo what the fit took from the residuals.
    """

    def __init__(self, model: Model, in_time: bool) -> None:
        self.fit, waves = model, _transform(model.span)
        self.free = 1 - leverage(waves)  # each frequency's residual degrees of freedom
        self.shapes = _shapes(self.free, model.drift_cosines + 1, in_time)
        fitted = self._by_knot(waves)
        mixing = (self.shapes * (2 * self.free - 1)) @ self.shapes.T
        mixing += np.einsum("apq,bpq->ab", fitted, fitted)
        self.unmixing = np.linalg.pinv(mixing, hermitian=True) @ self.shapes
        self.coefficients = self._by_knot(_transform(model.reader.T))
        nested = [slice(model.ends[0], end) for end in dict.fromkeys(model.ends[1:])]
        self.tests = [_Test(model.span[:, each], fitted[:, each, each]) for each in nested]

    def doubt(self, weights: Array) -> Array:
        """How much less sure variances are with these rows of weights on the samples than without.

        It is half their relative covariance, and is large where a few samples decide an effect.
        """
        shares = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
        return np.maximum(shares / self.fit.slack @ shares.T - 1 / self.free.sum(), 0)

    def _by_knot(self, waves: Array) -> Array:
        """Knots x columns x columns: the covariance of projections on `waves`, for each shape."""
        return np.array([(waves.T * shape) @ waves for shape in self.shapes])


class Noise:
    """The noise of some neurons, from what drift and covariates leave of samples x neurons."""

    def __init__(self, model: NoiseModel, activity: Array) -> None:
        self.model, self.scale = model, activity.std(axis=0)
        self.activity = activity / self.scale
        self.residuals = residual(self.activity, model.fit.span)
        self.level = np.maximum((self.residuals**2).sum(axis=0) / model.free.sum(), NOISELESS)
        self.is_exact = self.level == NOISELESS
        # Neurons x knots; x samples, relative to the level; and x frequencies, of each one's power.
        self.spectrum = np.maximum(model.unmixing @ _transform(self.residuals) ** 2, NOISELESS).T
        variances = self.residuals**2 / model.fit.slack[:, None] / self.level
        self.variances = np.where(self.is_exact, 1, variances).T
        self.spread = 2 * (self.spectrum @ model.shapes) ** 2 * model.free

    def covariance(self, term: Array) -> Array:
        """Neurons x coefficients x coefficients, each term scaled by its samples' variance."""
        reach = (term[:, None] == np.unique(term)).T @ self.model.fit.reader**2
        factor = (self.variances @ reach.T / np.maximum(reach.sum(axis=1), 1e-300))[:, term]
        root = np.sqrt(factor) * ~self.is_exact[:, None]
        covariance = np.tensordot(self.spectrum, self.model.coefficients, 1)
        return covariance * root[:, :, None] * root[:, None]

    def uncertainty(self, credit: Array) -> Array:
        """Neurons x variables x variables: the relative covariance of the estimated biases."""
        by_knot = credit @ np.einsum("kpp->pk", self.model.coefficients)
        weights = by_knot @ self.model.unmixing
        biases = np.maximum(self.spectrum @ by_knot.T, 1e-300)
        covariance = np.tensordot(self.spread, weights[:, None] * weights, (1, 2))
        reach = credit @ self.model.fit.reader**2
        return covariance / biases[:, :, None] / biases[:, None] + 2 * self.model.doubt(reach)

    def inflation(self) -> Array:
        """How many times more of each neuron's noise passes for tuning than if it were white."""
        traces = self.model.tests[0].singles
        return self.spectrum @ traces / traces.sum() / self.level

    def p_values(self) -> Array:
        """Of no tuning: Simes's combination of a test of the main effects and one of all terms."""
        return simes([self._p_values(test) for test in self.model.tests])

    def _p_values(self, test: _Test) -> Array:
        """The chance that noise like each neuron's would have so much explained by some columns.

        An F test whose degrees of freedom match three cumulants of the explained sum of squares
        under the neuron's spectrum (Buckley and Eagleson, 1988). It is made twice, allowing once
        for skew and once for unequal variances, and the larger p-value counts.
        """
        model, spectrum, span, traces = self.model, self.spectrum, test.span, test.singles
        second = (spectrum @ test.pairs * spectrum).sum(axis=1)
        third = np.einsum("abc,na,nb,nc->n", test.triples, spectrum, spectrum, spectrum)
        freedom, free = second**3 / third**2, model.free.sum()
        spread = self.spread @ (traces @ model.unmixing) ** 2 / (2 * freedom * second)

        def tail(squares: Array, doubt: Array) -> Array:
            ratio = 1 + (squares - spectrum @ traces) / np.sqrt(second * freedom)
            return fdtrc(freedom, 1 / np.maximum(doubt, 1 / free), np.maximum(ratio, 0))

        fitted = span @ (span.T @ self.activity)
        explained, deviance = (fitted**2).sum(axis=0), _deviance(fitted, self.activity)
        # What skew makes incredible as tuning is noise.
        louder = np.maximum(1 + (explained - deviance) / (self.level * free), 0.5)
        reach = leverage(span) / span.shape[1]
        unequal = np.maximum(self.variances @ reach, 1e-9)
        fewer = model.doubt(reach[None])[0]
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
    without skew it is the sum of squares. The activity is standardised.
    """
    skew = np.einsum("tn,tn,tn->n", activity, activity, activity) / len(activity)
    skew = np.where(np.abs(skew) < 1e-3, 1e-3, skew)
    rates = np.maximum(1 + fitted * skew, 1e-300)
    return 2 * (rates * (np.log(rates) - 1) + 1).sum(axis=0) / skew**2
