"""The scores to hold a population against: modular, evenly mixed, and itself rotated."""

import numpy as np

from neuropriors.arrays import Array
from neuropriors.metrics.anova import Anova, indicators
from neuropriors.metrics.conditional_variance import conditional_effects
from neuropriors.metrics.population import Population
from neuropriors.metrics.responses import Responses
from neuropriors.metrics.selectivities import Selectivities

ROTATED_NEURONS = 1000
TWIN_POPULATIONS = 30


def references(population: Population, found: Selectivities, seed: int) -> dict[str, float | None]:
    """The scores of as many modular and evenly mixed twins, and of the population rotated."""
    if found.calibration is None:
        return {"modular": None, "mixed": None, "rotated": None}
    rng, score = np.random.default_rng(seed), found.calibration.score

    def mean_score(corrected: Array, neurons: int) -> float | None:
        corrected = corrected[~np.isnan(corrected)]
        if not len(corrected):
            return None
        populations = rng.choice(corrected, (TWIN_POPULATIONS, neurons))
        return float(np.mean([score(each) for each in populations.mean(axis=1)]))

    mixed, modular = np.eye(2)[:, 1:] if found.twins is None else found.twins.measured[[0, -1]]
    rotated = _rotated_selectivities(population, found.used, rng)
    return {
        "modular": mean_score(modular, found.used.sum()),
        "mixed": mean_score(mixed, found.used.sum()),
        "rotated": None if np.isnan(rotated).all() else score(float(np.nanmean(rotated))),
    }


def _rotated_selectivities(population: Population, used: Array, rng: np.random.Generator) -> Array:
    """The selectivities along random directions in the space of the `used` neurons.

    Each is a neuron of some random rotation. The neurons are scaled alike first, and one that
    missed a condition is given its additive fit there.
    """
    levels, order = population.conditions.levels, population.in_standard_order(used)
    place = np.zeros(len(used), dtype=int)
    place[order] = np.arange(len(order))
    means, errors, trials = np.zeros((3, len(levels), len(order)))
    for cohort in population.cohorts:
        own = cohort.responses.take(used[cohort.neurons])
        columns = place[cohort.neurons[used[cohort.neurons]]]
        if len(columns) and len(cohort.conditions) < len(levels):
            design = indicators(levels)
            means[:, columns] = design @ np.linalg.lstsq(design[cohort.conditions], own.means)[0]
        cells = np.ix_(cohort.conditions, columns)
        means[cells], errors[cells], trials[cells] = own.means, own.mean_errors, own.trials[:, None]
    seen = trials.any(axis=1)
    usual = trials[seen].sum(axis=1) / (trials[seen] > 0).sum(axis=1)
    anova, found = Anova(levels[seen], usual), []
    for _ in range(ROTATED_NEURONS // 250):
        directions = rng.normal(size=(len(order), 250))
        directions /= np.linalg.norm(directions, axis=0)
        variances = usual[:, None] * errors[seen] @ directions**2
        rotated = Responses(usual, means[seen] @ directions, variances)
        found.append(conditional_effects(rotated, anova).corrected)
    return np.concatenate(found)
