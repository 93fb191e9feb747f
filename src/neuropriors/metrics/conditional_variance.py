"""The variance that each variable explains beyond the others, and the selectivity that follows."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from neuropriors.arrays import Array
from neuropriors.metrics.anova import Anova
from neuropriors.metrics.modularity import ROUNDING, selectivity
from neuropriors.metrics.responses import Responses

# A neuron's variances must sum to this many standard errors for their shares to mean anything.
CLEAR = 0.5


@dataclass(frozen=True)
class Effects:
    """What the variables explain of each neuron."""

    variance: Array  # variables x neurons; negative by chance
    selectivity: Array  # Eq. 108's term; NaN if the variances are lost in their error
    noise_bias: Array  # what the neuron's own noise is estimated to have added to the selectivity
    gradient: Array  # conditions x neurons: of the selectivity, in the means

    @property
    def corrected(self) -> Array:
        """The selectivity less its bias. Noise can take it past 0 or 1."""
        return self.selectivity - self.noise_bias


def conditional_effects(responses: Responses, anova: Anova, additive: bool = False) -> Effects:
    """Each variable's main effect and, unless `additive`, the interactions that it is part of."""
    parts = [term.estimate(responses) for term in anova.main_effects]
    variance, gradient = (np.array(each) for each in zip(*parts, strict=True))
    if not additive:
        for variable, term in enumerate(anova.interactions):
            extra_variance, extra_gradient = term.estimate(responses)
            variance[variable] += extra_variance
            gradient[variable] += extra_gradient
    variance[np.abs(variance) < ROUNDING] = 0

    total_gradient = gradient.sum(axis=0)
    is_clear = variance.sum(axis=0) > CLEAR * responses.standard_error(total_gradient)
    clear = np.where(is_clear, variance, np.nan)
    neurons = np.arange(clear.shape[1])
    second, best = np.argsort(variance, axis=0)[-2:]
    best_gradient = gradient[best, :, neurons].T
    lead = clear[best, neurons] - clear[second, neurons]
    lead_error = responses.standard_error(best_gradient - gradient[second, :, neurons].T)

    # Picking the best of noisy variances flatters a mixed neuron, and flooring them at zero
    # wrongs a modular one. Both errors are put on the scale of the selectivity.
    floored = np.maximum(clear, 0)
    total = floored.sum(axis=0)
    scale = total * (1 - 1 / len(clear))
    excess = _winners_curse(lead, lead_error) / 2 - (floored - clear).sum(axis=0)
    share_gradient = best_gradient - clear[best, neurons] / total * total_gradient
    return Effects(variance, selectivity(clear), excess / scale, share_gradient / scale)


def _winners_curse(lead: Array, error: Array) -> Array:
    """How much of the best variable's lead over the second would not survive cross-validation.

    Choose the winner on half of the trials and measure its lead on the rest. For Gaussian errors
    the mean loss over all such splits has this closed form, and equal variables then lead by 0.
    """
    z = lead / np.maximum(error, ROUNDING)
    return 2 * lead * ndtr(-z) + 2 * error * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
