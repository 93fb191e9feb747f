"""Simulated twins of recorded neurons, which show what a modular or mixed code would score."""

import numpy as np

from neuropriors.arrays import Array, Arrays
from neuropriors.metrics.conditional_variance import conditional_effects
from neuropriors.metrics.responses import BLOCK, Conditions, Responses, standardised, summarise

TWINS = 2000


def true_signal(variance: Array, total_error: Array) -> Array:
    """The variances (variables x neurons), less the luck that got a neuron past the test.

    Each neuron's total is shrunk towards the population's as far as their spread is mere error, but
    by at most its own error, so that a few strong neurons among many untuned stay strong.
    """
    total = variance.sum(axis=0)
    spread, error = np.nanvar(total), np.nanmean(total_error**2)
    luck = (total - np.nanmean(total)) * (error / spread if spread > error else 1)
    return variance * (1 - np.clip(luck, 0, total_error) / np.where(total > 0, total, np.inf))


def twin_selectivities(
    activity: Array, signal: Array, used: Array, conditions: Conditions, threshold: float
) -> Arrays:
    """The corrected selectivities of the "modular" and "mixed" twins that would be used.

    A twin has a used neuron's trials, noise and summed `signal` (variables x neurons). Its tuning
    curves have a random shape, and it is tuned to one variable or equally to all.
    """
    rng, levels = np.random.default_rng(0), conditions.levels
    count = int(np.clip(2 * BLOCK / levels.size, 50, TWINS))
    originals = rng.permutation(np.flatnonzero(used))[:count]
    real = [summarise(standardised(activity[:, [j]]), conditions) for j in originals]
    twins = np.arange(count) % len(originals)
    trials = np.hstack([each.trials for each in real])[:, twins]
    noise = np.hstack([each.noise for each in real])[twins]
    variance = signal[:, originals[twins]]
    shares = {
        "modular": np.eye(len(signal))[:, variance.argmax(axis=0)],
        "mixed": np.full(variance.shape, 1 / len(signal)),
    }
    selectivities = {}
    for name, share in shares.items():
        responses = _simulate(share * variance.sum(axis=0), noise, trials, levels, rng)
        effects = conditional_effects(responses, levels)
        corrected = effects.selectivity - effects.noise_bias
        kept = (responses.p_values <= threshold) & ~np.isnan(corrected)
        selectivities[name] = corrected[kept]
    return selectivities


def _simulate(
    variance: Array, noise: Array, trials: Array, levels: Array, rng: np.random.Generator
) -> Responses:
    """Responses with Gaussian noise and additive tuning of `variance` (variables x neurons)."""
    means = rng.normal(size=trials.shape) * np.sqrt(noise / np.maximum(trials, 1))
    for column, size in zip(levels.T, np.sqrt(variance), strict=True):
        means += (size * standardised(rng.normal(size=(column.max() + 1, len(noise)))))[column]
    scatter = noise * rng.gamma(np.maximum(trials - 1, 0) / 2, 2)
    return Responses(trials, means * (trials > 0), scatter)
