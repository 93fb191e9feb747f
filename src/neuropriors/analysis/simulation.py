"""Simulated neurons that obey the theory, scored on main effects as a recording is.

A neuron is simulated as its mean and variance in each condition, not trial by trial, so that tens
of thousands cost little. For such Gaussian summaries, the F test stands in for the permutations.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri, fdtrc

from neuropriors.arrays import Array
from neuropriors.metrics.anova import Anova
from neuropriors.metrics.conditional_variance import conditional_effects
from neuropriors.metrics.detection import discoveries
from neuropriors.metrics.estimate import Calibration
from neuropriors.metrics.responses import Responses
from neuropriors.metrics.selectivities import MAIN_EFFECTS_LEVEL
from neuropriors.metrics.twins import deconvolve, simulate_twins

CALIBRATING = 1500  # neurons from which the distribution of signal is inferred


@dataclass(frozen=True, eq=False)
class Pool:
    """Many independent neurons, from which to draw populations of any size."""

    responses: Responses
    is_tuned: Array
    corrected: Array  # each neuron's selectivity less its bias; NaN if it would not be used
    calibration: Calibration


def spread_over(shares: Array, neurons: int, rng: np.random.Generator) -> Array:
    """A direction for each neuron, in random order but as near to these `shares` as can be."""
    places = (np.arange(neurons) + 0.5) / neurons
    return rng.permutation(shares.cumsum()[:-1].searchsorted(places))


def simulate(anova: Anova, means: Array, noise: Array | float, rng: np.random.Generator) -> Pool:
    """Record and score neurons with these true `means` (conditions x neurons).

    `noise` is the variance of one trial: a number, or like `means`.
    """
    trials, spare = anova.trials[:, None], np.maximum(anova.trials - 1, 1)[:, None]
    responses = Responses(
        anova.trials,
        means + rng.normal(size=means.shape) * np.sqrt(noise / trials),
        noise * rng.chisquare(spare, means.shape) / spare,
    )
    squares, main_squares = (
        (anova.tuning(np.sqrt(trials) * responses.means, additive) ** 2).sum(axis=0)
        / responses.noise
        for additive in (False, True)
    )
    between, within = len(trials) - 1, trials.sum() - len(trials)
    is_tuned = discoveries(fdtrc(between, within, squares / between))
    effects, dimensions = conditional_effects(responses, anova, True), anova.dimensions(True)
    is_used = is_tuned & (main_squares > chdtri(dimensions, MAIN_EFFECTS_LEVEL))
    corrected = np.where(is_used, effects.corrected, np.nan)

    twins, some = None, main_squares[:CALIBRATING]
    if len(used := np.flatnonzero(~np.isnan(corrected[:CALIBRATING]))):
        signal = deconvolve(some, np.full(len(some), dimensions), np.full(len(some), within))
        ranks = np.argsort(np.argsort(-effects.variance[:, used], axis=0), axis=0)
        originals = [(anova, own) for own in responses.means[:, used].T]
        twins = simulate_twins(originals, signal.take(used), ranks, True, rng)
    return Pool(responses, is_tuned, corrected, Calibration.of(twins))
