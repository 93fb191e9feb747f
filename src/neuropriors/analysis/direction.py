"""The theory's sharper prediction: which signs the mixed neurons' weights have.

A mixed neuron saves energy by being least active at a missing corner. So it must rise or fall with
each variable as that corner says, which a population that is mixed for another reason need not.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr, bdtrc, ndtri

from neuropriors.analysis.agreement import Agreement
from neuropriors.analysis.hypothesis import Hypothesis
from neuropriors.arrays import Array
from neuropriors.data.design import Design
from neuropriors.metrics.responses import Responses

# A neuron of one variable passes for mixed at most this often.
FALSELY_MIXED = 0.05
# The significance that it takes to refute the prediction, and to support it.
TO_REFUTE, TO_SUPPORT = 0.01, 0.05
# A weight below this share of a neuron's largest, or 11 degrees, is too slight to count.
SLIGHT = 0.2
# Up to this share of the clearly mixed neurons may have other signs. It is small because, where
# variables are correlated, a neuron that adds them is the hardest to tell from a pure one.
MOST_CONTRARY = 0.1
# Real neurons are less linear than simulated ones, so this part of the expected mixing is enough.
ENOUGH_MIXED = 0.75


@dataclass(frozen=True, eq=False)
class Slopes:
    """How neurons rise with each ordered variable, per standard deviation (neurons x variables)."""

    values: Array  # NaN where a neuron's conditions can't tell the variables apart
    errors: Array


def ordered_variables(design: Design) -> list[int]:
    """The positions of the variables of one dimension: the numeric, and those of two levels."""
    return [i for i, group in enumerate(design.groups) if len(group) == 1]


def predicted_weights(hypothesis: Hypothesis) -> Array:
    """The theory's directions on the ordered variables, with any mirror images that tie."""
    return _ordered_columns(hypothesis.design, hypothesis.with_mirror_images)


def predicts_signs(hypothesis: Hypothesis) -> bool:
    """Whether the code is far from modular, and mixes ordered variables more than slightly."""
    is_mixed = (np.abs(predicted_weights(hypothesis)) > SLIGHT).sum(axis=1) > 1
    return hypothesis.alternative == "modular" and bool(is_mixed.any())


def _ordered_columns(design: Design, columns: Array) -> Array:
    """Those of the ordered variables, each turned so that it rises towards its last level."""
    ordered = ordered_variables(design)
    signs = [np.sign(design.codes[i][-1, 0]) for i in ordered]
    return columns[:, [design.groups[i][0] for i in ordered]] * signs


def fit_slopes(design: Design, levels: Array, sources: Array, responses: Responses) -> Slopes:
    """The linear trend of each ordered variable's main effect.

    `levels` and `sources` have a row for each condition of `responses`. Every level gets its own
    effect, and the trend is fitted to those: with a corner missing, a plain regression would
    credit one variable with the curvature of another's tuning.
    """
    values = dict(zip(ordered_variables(design), _ordered_columns(design, sources).T, strict=True))
    trials = responses.trials
    blocks = [np.equal.outer(column, np.unique(column)).astype(float) for column in levels.T]
    indicators, starts = np.hstack(blocks), np.cumsum([0] + [block.shape[1] for block in blocks])
    trends = np.zeros((len(values), indicators.shape[1]))
    for trend, (i, value) in zip(trends, values.items(), strict=True):
        centred = trials * (value - np.average(value, weights=trials))
        trend[starts[i] : starts[i + 1]] = centred @ blocks[i] / (centred @ value)
    weighted = indicators.T * trials
    contrasts = trends @ np.linalg.pinv(weighted @ indicators, 1e-10, hermitian=True) @ weighted
    contrasts[~np.isclose(contrasts @ indicators, trends, atol=1e-6).all(axis=1)] = np.nan
    # Conditions without a spike seem free of noise, so the pooled noise sets a floor.
    pooled = np.outer(contrasts**2 @ (1 / trials), responses.noise)
    variances = np.maximum(contrasts**2 @ responses.mean_errors, pooled)
    if responses.slope_errors is not None:
        from_covariates = ((contrasts @ responses.slope_errors) ** 2).sum(axis=1)
        variances += np.outer(from_covariates, responses.noise)
    return Slopes((contrasts @ responses.means).T, np.sqrt(variances).T)


def classify(slopes: Slopes, hypothesis: Hypothesis) -> Array:
    """1 for a neuron mixed with predicted signs, -1 for one mixed with others, and 0 for the rest.

    A neuron is mixed if two of its slopes are clear of their errors, and not slight.
    """
    size = np.nan_to_num(np.abs(slopes.values))
    threshold = -ndtri(FALSELY_MIXED / 2 / (size.shape[1] - 1))
    is_clear = (size > threshold * slopes.errors) & (size > SLIGHT * size.max(axis=1)[:, None])
    signs = np.where(is_clear, np.sign(slopes.values), 0)
    allowed = np.unique(np.sign(predicted_weights(hypothesis).round(3)), axis=0)
    is_predicted = (signs @ allowed.T).max(axis=1) == is_clear.sum(axis=1)
    return np.where(is_clear.sum(axis=1) > 1, np.where(is_predicted, 1, -1), 0)


def judge_signs(kinds: Array, expected_share: float) -> Agreement:
    """What the tuned neurons, as `classify` sorts them, say of the predicted signs.

    The prediction fails if too many have other signs, or far fewer than `expected_share` have its.
    """
    predicted, contrary, neurons = int((kinds > 0).sum()), int((kinds < 0).sum()), len(kinds)
    if bdtr(predicted, neurons, ENOUGH_MIXED * expected_share) < TO_REFUTE:
        return "disagrees"
    if_pure = _at_least(contrary, neurons - predicted, FALSELY_MIXED)
    if contrary > MOST_CONTRARY * (predicted + contrary) and if_pure < TO_SUPPORT:
        return "disagrees" if if_pure < TO_REFUTE else "underpowered"
    # Neither modular neurons nor mixed ones with random signs should give as many.
    by_chance = (
        _at_least(predicted, neurons, FALSELY_MIXED),
        _at_least(predicted, predicted + contrary, 0.5),
    )
    return "agrees" if max(by_chance) < TO_SUPPORT else "underpowered"


def _at_least(count: int, among: int, chance: float) -> float:
    """The binomial probability of `count` or more."""
    return float(bdtrc(count - 1, among, chance)) if count else 1.0
