"""A population's score, and how its tuning is shared out, from its neurons' fits."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import chdtrc, ndtr, ndtri

from neuropriors.arrays import Array
from neuropriors.metrics.estimator.diagnostics import missed_share
from neuropriors.metrics.estimator.intervals import (
    ALPHA,
    Estimate,
    Statistic,
    effective_count,
    jackknife,
    noise_variance,
    simes,
)
from neuropriors.metrics.estimator.tuning import FALSE_DISCOVERY_RATE, Tuning

WHOLE_SCALE = 0.98  # an interval this wide says nothing
LEAST_SHARE = 0.02  # of the tuning, for a variable to enter the segregation
MOST_UNFITTED = 0.5  # of the fitted tuning, in interactions that the model lacks
SIGN_FLIPS = 128
ROTATED_NEURONS, MATCHING_STEPS = 4000, 8
# The neurons' mean normal score must pass this, since no noise model is exact; and more, the more
# of the noise that passes for tuning is put down to autocorrelation.
TOLERANCE, DRIFT_TOLERANCE = 0.1, 0.5

NOT_TUNED = "no tuning stands out from the noise"
TOO_UNCERTAIN = "its interval would span the whole scale"
UNFITTED = "much of the tuning is in interactions that are too many or too fine to fit"

Interval = tuple[float, float]


@dataclass(frozen=True)
class Summary:
    """A population's score. Where it is None, `reason` says why.

    Attributes
    ----------
    score, interval
        The mean squared selectivity: 0 if neurons mix evenly, and 1 if each has one variable.
    segregation, segregation_interval
        0 if all the neurons weigh the variables alike, and 1 if no neuron has two. None unless
        two variables are clearly encoded.
    variable_shares, interaction_share, interaction_interval
        Where the tuning's variance lies. The variables' shares of the main effects sum to 1. The
        interactions' share is of the whole, and None if there were too few samples to fit them.
    rotated, rotated_p
        The mean score of these neurons rotated at random, and the chance of one as high as theirs.
    influence : ndarray of shape (neurons,)
        Each neuron's approximate weight in the score: near 1 if clearly tuned, and 0 if not at all.
    """

    influence: Array = field(repr=False, compare=False)
    reason: str | None = None
    score: float | None = None
    interval: Interval | None = None
    segregation: float | None = None
    segregation_interval: Interval | None = None
    variable_shares: dict[str, float] | None = None
    interaction_share: float | None = None
    interaction_interval: Interval | None = None
    rotated: float | None = None
    rotated_p: float | None = None
    estimate: Estimate | None = field(default=None, repr=False, compare=False)


def summarise(
    tuning: Tuning, *, main_effects: bool = False, tests: int = 1, seed: int = 0
) -> Summary:
    """Score the neurons of `tuning`.

    Parameters
    ----------
    main_effects : bool
        Leave the interactions out of the score, where otherwise each is split among its variables.
        Only the score is then given, with its interval.
    tests : int
        How many populations or windows are scored. The test of tuning and the intervals then hold
        for all of them together (Bonferroni).
    seed : int
        Of the random rotations, and of the signs that measure shared noise.
    """
    rng, alpha = np.random.default_rng(seed), ALPHA / tests
    fitted, influence = tuning.take(tuning.is_fitted), np.zeros(len(tuning.neurons))
    unfitted = 0 if main_effects else missed_share(fitted.unfitted, fitted.variances, errors=3)
    if unfitted > MOST_UNFITTED:
        return Summary(influence, UNFITTED)
    if not len(fitted.neurons) or _tuned_p(fitted, rng) > FALSE_DISCOVERY_RATE / tests:
        return Summary(influence, NOT_TUNED)
    sums = _Sums(fitted, main_effects, unfitted)
    influence[tuning.is_fitted] = sums.weight * sums.signal**2
    summary = Summary(influence, NOT_TUNED)
    if not main_effects:
        summary = _with_shares(summary, fitted, unfitted, alpha)
    if not _is_clear(sums.mass, sums.noise.sum(axis=(2, 3))):
        return summary
    found = sums.estimate(mean_squared_selectivity, np.arange(len(sums.credit)))
    score, interval = _reported(found, fitted, alpha)
    if score is None or interval is None:
        return replace(summary, reason=TOO_UNCERTAIN)
    # Unfitted interactions lower the score by this much, unless they are in neurons already mixed.
    dilution = (1 + unfitted) ** 2
    interval = interval[0], min(interval[1] * dilution, 1.0)
    summary = replace(summary, reason=None, score=score, interval=interval, estimate=found)
    if main_effects:
        return summary

    rotated = sums.rotated(rng) / dilution
    variance = rotated.var() / effective_count(sums.mass) + noise_variance(found.noise)
    rotated_p = ndtr((rotated.mean() - score) / np.sqrt(variance + 1e-12))
    summary = replace(summary, rotated=float(rotated.mean()), rotated_p=float(rotated_p))
    encoded = np.flatnonzero([sums.encodes(variable) for variable in range(len(sums.credit))])
    if len(encoded) < 2:
        return summary
    segregation, interval = _reported(sums.estimate(_segregation, encoded), fitted, alpha)
    return replace(summary, segregation=segregation, segregation_interval=interval)


def squared_selectivity(variances: Array) -> Array:
    """Of neurons x variables: 0 for an even share of each variable, and 1 for one alone.

    >>> squared_selectivity(np.array([[1, 0], [1, 1], [3, 1]]))
    array([1.  , 0.  , 0.25])
    """
    return mean_squared_selectivity(variances[..., :, None] * variances[..., None, :])


def mean_squared_selectivity(products: Array) -> Array:
    """From the weighted sum over neurons of V_i V_j."""
    count = products.shape[-1]
    return (count * np.einsum("...ii", products) / products.sum(axis=(-2, -1)) - 1) / (count - 1)


def _segregation(products: Array) -> Array:
    """One less the mean cosine, over neurons, between two variables' variances."""
    lengths = np.sqrt(np.maximum(np.einsum("...ii->...i", products), 1e-12))
    first, second = np.triu_indices(products.shape[-1], 1)
    cosines = products[..., first, second] / (lengths[..., first] * lengths[..., second])
    return 1 - cosines.mean(axis=-1)


def _tuned_p(tuning: Tuning, rng: np.random.Generator) -> float:
    """Simes's test, for a few strong neurons, or Stouffer's at half its level, for many faint."""
    if (strongest := float(simes(tuning.p_values))) < 1e-6:  # nothing more to gain
        return strongest
    # Flipping the signs of folds, alike for all neurons, shows how far their statistics covary.
    signs = rng.choice(np.array([-1, 1], dtype=np.float32), (SIGN_FLIPS, tuning.errors.shape[1]))
    flipped = np.array([((signs @ own) ** 2).sum(axis=1) for own in tuning.errors], dtype=float).T
    flipped = (flipped - flipped.mean(axis=0)) / np.maximum(flipped.std(axis=0), 1e-300)
    error = np.sqrt(max(flipped.mean(axis=1).var(), 1 / len(tuning.neurons)))
    modelled = 1 - 1 / max(tuning.inflation.mean(), 1)
    normal_scores = -ndtri(tuning.p_values.clip(1e-3, 1 - 1e-3))
    excess = normal_scores.mean() - TOLERANCE - DRIFT_TOLERANCE * modelled
    # Shared noise is skewed like a chi-square with the main effects' degrees of freedom.
    freedom = tuning.terms.is_main.sum()
    stouffer = chdtrc(freedom, max(freedom + excess / error * np.sqrt(2 * freedom), 0))
    return min(strongest, 2 * float(stouffer))


class _Sums:
    """The neurons' weighted products, with what each fold's noise adds to them."""

    def __init__(self, tuning: Tuning, main_effects: bool, unfitted: float) -> None:
        self.tuning, self.unfitted, terms = tuning, unfitted, tuning.terms
        kept = slice(terms.is_main.sum() if main_effects else None)
        self.credit = terms.credit[:, kept]
        self.x, self.errors = tuning.coefficients[:, kept], tuning.errors[..., kept]
        self.products = tuning.products[:, int(main_effects)]
        self.weight, self.slope = tuning.weighting[:, int(main_effects)].T
        variances, changes = _variances(self.x, self.errors, self.credit)
        self.signal = np.maximum(variances.sum(axis=1), 0)
        self.mass = self.products.sum(axis=(1, 2))
        halves = self.weight[:, None, None] * changes
        halves += (self.slope[:, None] * changes.sum(axis=2) / 2)[:, :, None] * variances[:, None]
        halves = halves[..., None] * variances[:, None, None]
        self.noise = halves + halves.swapaxes(2, 3)

    def estimate(self, statistic: Statistic, variables: Array) -> Estimate:
        """For these variables, which share every neuron's `unfitted` interactions evenly."""
        blend = (np.eye(len(self.credit)) + self.unfitted / len(self.credit))[variables]
        blended = blend @ self.products @ blend.T, blend @ self.noise @ blend.T
        return jackknife(statistic, *blended, self.mass, self.tuning)

    def encodes(self, variable: int) -> bool:
        own, noise = self.products[:, variable, variable], self.noise[..., variable, variable]
        share = self.products[:, variable].sum() / self.mass.sum()
        return share > LEAST_SHARE and _is_clear(own, 2 * noise)

    def rotated(self, rng: np.random.Generator) -> Array:
        """The squared selectivity of random mixtures of the neurons.

        A rotation keeps the covariance of the neurons' tuning. Gains are arbitrary, so it is the
        covariance of neurons of unit length that the mixtures are made to match.
        """
        size, noise = self.x.shape[1], np.einsum("nkp,nkp->n", self.errors, self.errors)
        scale = self.weight * self.signal  # gives a clearly tuned neuron unit length
        # A neuron's scale rises with its noise, so more of that must be taken off (Stein again).
        rise = (self.weight + self.slope * self.signal) * (self.signal > 0)
        errors = self.errors * (scale + 2 * rise * noise / size).astype(np.float32)[:, None, None]
        bias = np.tensordot(errors, self.errors, ((0, 1), (0, 1)))
        target, axes = np.linalg.eigh((self.x.T * scale) @ self.x - bias)
        # Noise alone gives eigenvalues up to about this (Wigner's semicircle).
        edge = 2 * np.linalg.norm(scale * noise) / np.sqrt(size)
        is_real = target >= min(edge + 1e-9 * target[-1], target[-1])
        target, axes = np.abs(target[is_real]), axes[:, is_real]
        draws = rng.normal(size=(ROTATED_NEURONS, len(target)))
        mixtures = draws * np.sqrt(_matching_gains(draws**2, target)) @ axes.T
        variances = mixtures**2 @ self.credit.T + 1e-300
        # The variables' mean shares are known without bias, so those are matched last.
        wanted = np.maximum(self.products.sum(axis=(0, 1)), 1e-9)
        return squared_selectivity(variances * _matching_gains(variances, wanted))


def _matching_gains(values: Array, wanted: Array) -> Array:
    """For the columns of `values`, so that their mean shares of a row are as wanted (Sinkhorn)."""
    gains = wanted
    for _ in range(MATCHING_STEPS):
        gains = wanted / (1 / (values @ gains) @ values)
    return gains


def _variances(x: Array, errors: Array, parts: Array) -> tuple[Array, Array]:
    """Neurons x parts of the variance; and neurons x folds x parts of their errors."""
    squares, biases = x**2 @ parts.T, np.einsum("nkp,nkp->np", errors, errors) @ parts.T
    # The slope at the fitted coefficients counts the variance of the squared noise twice.
    shrinkage = np.sqrt(np.maximum(1 - biases / np.maximum(2 * squares, 1e-300), 0))
    slopes = 2 * x[:, :, None] * parts.T * shrinkage[:, None]
    return squares - biases, errors @ slopes.astype(np.float32)


def _with_shares(summary: Summary, tuning: Tuning, unfitted: float, alpha: float) -> Summary:
    variances, mass = tuning.variances, tuning.variances.sum(axis=1)
    _, noise = _variances(tuning.coefficients, tuning.errors, tuning.terms.parts)
    if _is_clear(variances[:, :-1], noise[..., :-1].sum(axis=2)):
        totals = np.maximum(variances[:, :-1].sum(axis=0), 0)
        shares = dict(zip(tuning.variables, (totals / totals.sum()).tolist(), strict=True))
        summary = replace(summary, variable_shares=shares)
    if not (tuning.terms.interactions and _is_clear(mass, noise.sum(axis=2))):
        return summary

    def interacting(totals: Array) -> Array:
        return (totals[..., -1] / totals.sum(axis=-1) + unfitted) / (1 + unfitted)

    found = jackknife(interacting, variances, noise, mass, tuning)
    share, interval = _reported(found, tuning, alpha)
    return replace(summary, interaction_share=share, interaction_interval=interval)


def _is_clear(values: Array, noise: Array) -> bool:
    """Whether a sum over neurons exceeds its standard error, so that it can be divided by."""
    return bool(values.sum() > np.sqrt(noise_variance(noise)) + 1e-6)


def _reported(
    found: Estimate, tuning: Tuning, alpha: float
) -> tuple[float | None, Interval | None]:
    """Nothing, if the interval spans the scale. Without noise the value is known all the same."""
    low, high = found.interval(alpha)
    if high - low > WHOLE_SCALE and tuning.noise.any():
        return None, None
    return float(np.clip(found.value, 0, 1)), (low, high)
