"""Simulated twins of recorded neurons: what their selectivity would seem to be, were it known."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from neuropriors.arrays import Array
from neuropriors.metrics.anova import Anova
from neuropriors.metrics.conditional_variance import conditional_effects
from neuropriors.metrics.modularity import selectivity
from neuropriors.metrics.responses import Responses, standardised

FEWEST_TWINS, MOST_TWINS = 1000, 4000  # of each selectivity
MOST_VALUES = 4 * 10**6  # in an array: a design with very many conditions gets fewer twins
SELECTIVITIES = np.array([0, 0.1, 0.2, 0.35, 0.5, 0.75, 1])
AMPLITUDES = 30  # points on which the distribution of signal is estimated
EM_STEPS = 200
FLAT = 1e-6  # of a standardised neuron


@dataclass(frozen=True)
class Signal:
    """Each neuron's tuning as a sum of squares over trials, in units of its noise variance."""

    observed: Array  # chi-squared, for an untuned neuron
    amplitudes: Array  # neurons x points: what the root of the true sum may be
    posterior: Array  # neurons x points: how probable each is

    @property
    def expected(self) -> Array:
        """The true sum of squares, freed of noise and of the bias from selection."""
        return (self.posterior * self.amplitudes**2).sum(axis=1)

    def take(self, neurons: Array) -> "Signal":
        """Some of the neurons."""
        return Signal(self.observed[neurons], self.amplitudes[neurons], self.posterior[neurons])


@dataclass(frozen=True)
class Twins:
    """Twins of known selectivity, the first evenly mixed and the last modular."""

    truth: Array
    measured: Array  # a row for each truth: corrected selectivities; NaN for a twin left out


def deconvolve(observed: Array, dimensions: Array, spare_trials: Array) -> Signal:
    """Empirical Bayes: the distribution of signal over all neurons, and from it each neuron's.

    A weak neuron passes the test partly by chance. The neurons that failed show by how much.
    """
    dimensions, spare_trials = dimensions[:, None], spare_trials[:, None]
    # With under three trials a condition the noise is itself uncertain, so chance reaches further.
    reach = np.clip(2 * np.median(dimensions / spare_trials), 1, 2)
    top = reach * (10 + 2 * dimensions.max() ** 0.25)
    grid = np.linspace(0, top, AMPLITUDES)
    # The root of a noncentral chi-squared variable, or of an F ratio, is close to Gaussian.
    mean_square = grid**2 + dimensions
    variance = (mean_square + grid**2) / (2 * mean_square)
    centre = np.sqrt(mean_square - variance)
    variance = variance + mean_square / (2 * spare_trials)
    root = np.clip(np.sqrt(observed)[:, None], centre[:, :1] - 4, centre[:, -1:])
    likelihood = np.exp(-((root - centre) ** 2) / (2 * variance)) / np.sqrt(variance)
    prior = np.full(AMPLITUDES, 1 / AMPLITUDES)
    for _ in range(EM_STEPS):
        prior *= 1 / (likelihood @ prior) @ likelihood / len(likelihood)
    posterior = likelihood * prior / (likelihood @ prior)[:, None]
    # Near the top of the grid and past it, a neuron's own estimate needs no help.
    own = np.sqrt(np.maximum(observed[:, None] - dimensions, 0))
    return Signal(observed, np.where(own > top - 3, own, grid), posterior)


def simulate_twins(
    neurons: Sequence[tuple[Anova, Array]],
    signal: Signal,
    ranks: Array,
    additive: bool,
    rng: np.random.Generator,
) -> Twins:
    """Twins of `neurons`, each given by its trials and its means; `ranks` is variables x neurons.

    A twin has its neuron's fitted curves, in other proportions, and Gaussian noise. Its observed
    sum of squares is made equal to the neuron's, so that it has been through the same selection.
    """
    anovas, means = zip(*neurons, strict=True)
    shares = _shares(len(ranks))
    affordable = MOST_VALUES // (shares.shape[1] * max(each.levels.size for each in anovas))
    count = max(50, min(affordable, int(np.clip(25 * len(anovas), FEWEST_TWINS, MOST_TWINS))))
    originals = np.resize(rng.permutation(len(anovas)), count)
    drawn = (signal.posterior[originals].cumsum(axis=1)[:, :-1] < rng.random((count, 1))).sum(
        axis=1
    )
    amplitudes, radii = signal.amplitudes[originals, drawn], np.sqrt(signal.observed[originals])
    by_anova: dict[Anova, list[int]] = {}
    for twin, original in enumerate(originals):
        by_anova.setdefault(anovas[original], []).append(twin)
    measured = np.empty((shares.shape[1], count))
    for anova, twins in by_anova.items():
        own_shares = shares[ranks[:, originals[twins]]].transpose(0, 2, 1)
        curves = anova.curves(np.transpose([means[each] for each in originals[twins]]))
        tuning = _tuning(anova, curves, own_shares, rng)
        responses = _simulate(anova, tuning, amplitudes[twins], radii[twins], additive, rng)
        corrected = conditional_effects(responses, anova, additive).corrected
        measured[:, twins] = corrected.reshape(-1, len(twins))
    return Twins(selectivity(shares), measured)


def _shares(variables: int) -> Array:
    """Ranks x kinds of twin: one variable ahead of all the rest, and ties among a few."""
    even = [(np.arange(variables) < tied) / tied for tied in sorted({1, 2, 3, variables})]
    even = even[:variables]
    ahead = [step * even[0] + (1 - step) * even[-1] for step in SELECTIVITIES]
    between = [(one + other) / 2 for one, other in pairwise(even)] if variables > 2 else []
    return np.transpose([*ahead[:-1], *even[1:-1], *between, ahead[-1]])


def _tuning(anova: Anova, curves: list[Array], shares: Array, rng: np.random.Generator) -> Array:
    """Conditions x kinds x twins: sums of the curves, with `shares` (variables x kinds x twins)."""
    # A flat curve has no shape, and so gets a random one.
    shapes = [standardised(curve + FLAT * rng.normal(size=curve.shape)) for curve in curves]
    in_conditions = [shape[levels] for shape, levels in zip(shapes, anova.levels.T, strict=True)]
    return np.einsum("vct,vkt->ckt", in_conditions, np.sqrt(shares))


def _simulate(
    anova: Anova,
    tuning: Array,
    amplitudes: Array,
    radii: Array,
    additive: bool,
    rng: np.random.Generator,
) -> Responses:
    """Responses with this `tuning`, kind after kind. All kinds get the same random numbers."""
    root, (_, kinds, twins) = np.sqrt(anova.trials)[:, None], tuning.shape
    direction = _unit(anova.tuning(root * tuning.reshape(len(root), -1), additive))
    noise = rng.normal(size=(len(root), twins))
    inside = anova.tuning(noise, additive)
    outside, inside = np.tile(noise - inside, kinds), np.tile(inside, kinds)
    across = _unit(inside - direction * (direction * inside).sum(axis=0))
    cosine = np.tile(_cosines(amplitudes * radii, anova.dimensions(additive), rng), kinds)
    scaled = np.tile(radii, kinds) * (cosine * direction + np.sqrt(1 - cosine**2) * across)
    spare = np.maximum(anova.trials - 1, 1)[:, None]
    variances = np.tile(rng.chisquare(spare, (len(root), twins)) / spare, kinds)
    return Responses(anova.trials, (scaled + outside) / root, variances)


def _unit(columns: Array) -> Array:
    return columns / np.linalg.norm(columns, axis=0)


def _cosines(concentration: Array, dimensions: int, rng: np.random.Generator) -> Array:
    """The cosine between a Gaussian vector of known length and its mean, by Wood's (1994) method.

    The direction has the von Mises-Fisher distribution, concentrated by the two lengths' product.
    """
    free = dimensions - 1
    cosines, waiting = np.empty(len(concentration)), np.arange(len(concentration))
    while len(waiting):
        kappa = concentration[waiting]
        b = free / (2 * kappa + np.hypot(2 * kappa, free))
        mode, z = (1 - b) / (1 + b), rng.beta(free / 2, free / 2, len(b))
        cosines[waiting] = w = (1 - (1 + b) * z) / (1 - (1 - b) * z)
        log_ratio = kappa * (w - mode) + free * np.log((1 - mode * w) / (1 - mode**2))
        waiting = waiting[log_ratio < -rng.exponential(size=len(b))]
    return cosines
