"""The selectivity of each tuned neuron, and the score that they add up to."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

from neuropriors.arrays import Array
from neuropriors.metrics.cohorts import Cohort
from neuropriors.metrics.conditional_variance import Effects, conditional_effects
from neuropriors.metrics.estimate import Calibration, Estimate, estimate
from neuropriors.metrics.population import TUNED, Population
from neuropriors.metrics.responses import ENOUGH_TRIALS
from neuropriors.metrics.twins import Twins, deconvolve, simulate_twins

# A tuned neuron enters the score of main effects if together they are significant at this level.
MAIN_EFFECTS_LEVEL = 0.01
LEAST_NOISE = 1e-8  # of a neuron's variance: keeps the signal of a noise-free neuron finite


@dataclass(frozen=True, eq=False)
class Selectivities:
    """Every array has an entry a neuron."""

    variance: Array  # variables x neurons
    used: Array
    selectivity: Array
    noise_bias: Array  # its own, and the share of the population's that makes the mean the score
    signal: Array  # the variance of its tuning over that of its noise
    estimate: Estimate | None = None
    calibration: Calibration | None = None
    twins: Twins | None = None


def find_selectivities(population: Population, additive: bool, seed: int) -> Selectivities:
    """Score the tuned neurons on all that the variables explain, or on its `additive` part."""
    cohorts, gather, each = population.cohorts, population.gather, population.each
    effects = [conditional_effects(cohort.responses, cohort.anova, additive) for cohort in cohorts]
    shape = population.conditions.levels.shape[1], len(population.status)
    variance = np.broadcast_to(gather([own.variance for own in effects]), shape)
    selectivity = gather([own.selectivity for own in effects])
    noise_bias = gather([own.noise_bias for own in effects])
    observed = each(lambda cohort: _sum_of_squares(cohort, additive))
    dimensions = each(lambda cohort: np.array([cohort.anova.dimensions(additive)]))
    used = (population.status == TUNED) & ~np.isnan(selectivity)
    if additive:
        used &= observed > chdtri(dimensions, MAIN_EFFECTS_LEVEL)
    tested = ~np.isnan(population.p_values)
    signal = np.where(tested, np.inf if population.is_exact else 0, np.nan)
    if not used.any():
        return Selectivities(variance, used, selectivity, noise_bias, np.full(len(used), np.nan))

    # With the seed alone, every recording would get the same error from its twins.
    rng = np.random.default_rng([seed, int(np.log1p(observed[used]).sum() * 100)])
    order, twins = population.in_standard_order(used), None
    if not population.is_exact:
        spare = each(lambda cohort: np.array([_noise_freedom(cohort.responses.trials)]))
        inferred = deconvolve(observed[tested], dimensions[tested], spare[tested])
        signal[tested] = inferred.expected / each(lambda c: np.array([len(c.rows)]))[tested]
        neurons = {
            neuron: (cohort.anova, means)
            for cohort in cohorts
            for neuron, means in zip(cohort.neurons, cohort.responses.means.T, strict=True)
        }
        ranks = np.argsort(np.argsort(-variance[:, order], axis=0), axis=0)
        own = inferred.take(tested.cumsum()[order] - 1)
        twins = simulate_twins([neurons[each] for each in order], own, ranks, additive, rng)
    calibration, corrected = Calibration.of(twins), (selectivity - noise_bias)[order]
    shared = _shared_variance(population, effects, used)
    sessions, mean_signal = population.sessions[order], float(signal[tested].mean())
    found = estimate(corrected, sessions, shared, calibration, mean_signal, rng)
    noise_bias += corrected.mean() - found.score
    return Selectivities(variance, used, selectivity, noise_bias, signal, found, calibration, twins)


def _sum_of_squares(cohort: Cohort, additive: bool) -> Array:
    responses = cohort.responses
    tuning = cohort.anova.tuning(np.sqrt(responses.trials)[:, None] * responses.means, additive)
    return (tuning**2).sum(axis=0) / np.maximum(responses.noise, LEAST_NOISE)


def _noise_freedom(trials: Array) -> float:
    """Satterthwaite's degrees of freedom for `Responses.noise`."""
    weights = np.minimum(trials - 1, ENOUGH_TRIALS)
    return float(weights.sum() ** 2 / (weights**2 / np.maximum(trials - 1, 1)).sum())


def _shared_variance(population: Population, effects: list[Effects], used: Array) -> float:
    """What noise correlations add to the variance of the mean selectivity, by the delta method."""
    together, apart = np.zeros((2, len(population.conditions.of_trial)))
    for cohort, own in zip(population.cohorts, effects, strict=True):
        chosen, trials = used[cohort.neurons], cohort.responses.trials[:, None]
        per_trial = own.gradient[:, chosen] / np.sqrt(trials * np.maximum(trials - 1, 1))
        influence = per_trial[cohort.of_trial] * cohort.residuals[:, chosen]
        together[cohort.rows] += influence.sum(axis=1)
        apart[cohort.rows] += (influence**2).sum(axis=1)
    added, error = together @ together - apart.sum(), np.sqrt(2 * apart @ apart)
    # Chance is left out, so independent neurons give one interval however their trials pair up.
    return float(added / used.sum() ** 2) if added > 3 * error else 0.0
