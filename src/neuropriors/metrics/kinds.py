"""Whether a neuron is pure, mixes the variables additively, or has an interaction."""

import numpy as np
from scipy.special import fdtrc

from neuropriors.arrays import Array
from neuropriors.metrics.anova import Term
from neuropriors.metrics.cohorts import Cohort
from neuropriors.metrics.detection import discoveries
from neuropriors.metrics.modularity import ROUNDING
from neuropriors.metrics.population import Population
from neuropriors.metrics.responses import Responses

KINDS = PURE, ADDITIVE, INTERACTING = "pure", "additive", "interacting"
DISCOVERY_RATE = 0.05


def find_kinds(population: Population, used: Array) -> Array:
    """The kind of each `used` neuron: the simplest that its trials don't rule out."""
    kinds = np.full(len(used), "", dtype=object)
    if not used.any():
        return kinds
    *main_effects, interaction = population.each(_p_values)[:, used]
    # The clearest variable is known to matter, and the second is the best of those that remain.
    second = np.sort(main_effects, axis=0)[1] * (len(main_effects) - 1)
    found = [discoveries(each, DISCOVERY_RATE) for each in (interaction, second)]
    kinds[used] = np.select(found, [INTERACTING, ADDITIVE], PURE)
    return kinds


def _p_values(cohort: Cohort) -> Array:
    """The F tests of each main effect given the others, and last of all interactions together."""
    anova, trials = cohort.anova, cohort.responses.trials
    variables = np.arange(anova.levels.shape[1])
    constant = np.sqrt(trials / trials.sum())[:, None]
    additive = anova.basis(variables)
    tests = [
        _f_test(cohort.responses, additive, anova.basis(np.delete(variables, variable)))
        for variable in variables
    ]
    return np.array([*tests, _f_test(cohort.responses, None, np.hstack([constant, additive]))])


def _f_test(responses: Responses, larger: Array | None, smaller: Array) -> Array:
    """The p value of what a `larger` model adds, with Satterthwaite's allowance for unequal noise.

    A model is an orthonormal basis of the means times the root of their trials; None is complete.
    """
    trials = responses.trials

    def times(means: Array) -> Array:
        scaled = np.sqrt(trials)[:, None] * means
        fitted = scaled if larger is None else larger @ (larger.T @ scaled)
        return np.sqrt(trials)[:, None] * (fitted - smaller @ (smaller.T @ scaled))

    leverage = (1 if larger is None else (larger**2).sum(axis=1)) - (smaller**2).sum(axis=1)
    term = Term(times, trials * np.maximum(leverage, 0))
    excess, noise = term.estimate(responses)[0], term.from_noise(responses)
    variances = trials[:, None] * responses.mean_errors + ROUNDING
    between = (term.diagonal / trials @ variances) ** 2 / (leverage @ variances**2 + ROUNDING**3)
    within = noise**2 / (leverage**2 / np.maximum(trials - 1, 1) @ variances**2 + ROUNDING**3)
    ratio = np.maximum(1 + excess / np.maximum(noise, ROUNDING), 0)
    p_values = fdtrc(np.maximum(between, 1), np.maximum(within, 1), ratio)
    return np.where(noise > ROUNDING, p_values, excess < ROUNDING * trials.sum())
