"""The variance that each variable explains when the others are held fixed, free of noise bias."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from neuropriors.arrays import Array
from neuropriors.metrics.modularity import ROUNDING, selectivity
from neuropriors.metrics.responses import Responses, group_sums
from neuropriors.metrics.samples import joint_classes


@dataclass(frozen=True)
class Effects:
    """What the variables explain of each neuron."""

    variance: Array  # variables x neurons; negative by chance, NaN if its trials can't tell
    total_error: Array  # the standard error of each neuron's summed variance
    selectivity: Array  # Eq. 108's term; NaN if the variances sum to less than their error
    noise_bias: Array  # what noise is estimated to have added to the selectivity


def conditional_effects(responses: Responses, levels: Array) -> Effects:
    """The effects of the variables whose `levels` (conditions x variables) define the conditions.

    Only conditions that differ in one variable are compared, so a neuron gets no credit for a
    variable that is merely correlated with its own. An interaction counts towards both variables.
    """
    trials = responses.trials
    noise = np.where(trials > 1, responses.scatter / np.maximum(trials - 1, 1), responses.noise)
    mean_error = (trials > 0) * noise / np.maximum(trials, 1)
    parts = [_explained(responses, mean_error, levels, index) for index in range(levels.shape[1])]
    variance, gradient = (np.array(each) for each in zip(*parts, strict=True))
    variance[np.abs(variance) < ROUNDING] = 0

    def standard_error(gradient: Array) -> Array:
        return np.sqrt((gradient**2 * mean_error).sum(axis=0))

    total_error = standard_error(gradient.sum(axis=0))
    clear = np.where(variance.sum(axis=0) > total_error, variance, np.nan)
    neurons = np.arange(clear.shape[1])
    second, best = np.argsort(variance, axis=0)[-2:]
    lead = clear[best, neurons] - clear[second, neurons]
    lead_error = standard_error((gradient[best, :, neurons] - gradient[second, :, neurons]).T)

    # Picking the best of noisy variances flatters a mixed neuron, and flooring them at zero
    # wrongs a modular one. Both errors are put on the scale of the selectivity.
    floored = np.maximum(clear, 0)
    excess = _winners_curse(lead, lead_error) / 2 - (floored - clear).sum(axis=0)
    noise_bias = excess / floored.sum(axis=0) / (1 - 1 / len(clear))
    return Effects(variance, total_error, selectivity(clear), noise_bias)


def _explained(
    responses: Responses, mean_error: Array, levels: Array, variable: int
) -> tuple[Array, Array]:
    """One variable's variance for each neuron, and its gradient in the condition means.

    This is the sum of squares of the means within groups that share the other variables, less what
    their errors add to it. As CInfoM divides by H(s_i | the others), it is divided by how much the
    variable itself varies in those groups, so that a balanced design gives the plain variance.
    """
    groups = joint_classes(np.delete(levels, variable, axis=1))
    trials, means = responses.trials, responses.means
    group_trials = np.maximum(group_sums(groups, trials), 1)[groups]
    deviation = means - group_sums(groups, trials * means)[groups] / group_trials
    impurity = trials * (1 - trials / group_trials)
    squares = (trials * deviation**2 - impurity * mean_error).sum(axis=0)
    spread = impurity.sum(axis=0) / (1 - 1 / (levels[:, variable].max() + 1))
    spread[spread == 0] = np.nan
    return squares / spread, 2 * trials * deviation / spread


def _winners_curse(lead: Array, error: Array) -> Array:
    """How much of the best variable's lead over the second would not survive cross-validation.

    Choose the winner on half of the trials and measure its lead on the rest. For Gaussian errors
    the mean loss over all such splits has this closed form, and equal variables then lead by 0.
    """
    z = lead / np.maximum(error, ROUNDING)
    return 2 * lead * ndtr(-z) + 2 * error * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
