"""The theory's sharper prediction: which signs the mixed neurons' weights have.

A mixed neuron saves energy by being least active at a missing corner. So it must rise or fall with
each variable as that corner says, which a population that is mixed for another reason need not.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.special import ndtri, pdtr, pdtrc

from neuropriors.analysis.predicted_code import (
    PredictedCode,
    ordered_correlations,
    ordered_variables,
)
from neuropriors.arrays import Array
from neuropriors.metrics.estimator import Tuning

# A neuron of one variable passes for mixed at most this often.
FALSELY_MIXED = 0.05
STRICT, LENIENT = 0.01, 0.025  # levels of significance
# A weight below this share of a neuron's largest, or 11 degrees, is too slight to count.
SLIGHT = 0.2
# Up to this share of the clearly mixed neurons may have other signs.
MOST_CONTRARY = 0.2
# Mixed neurons may be the weaker, so this part of the expected number is enough.
ENOUGH_MIXED = 0.5
WEAKER = 0.9  # the gain given to randomly mixed neurons, since theirs is not known
SIMULATED_NEURONS = 1500


def signed_weights(code: PredictedCode, tuning: Tuning) -> tuple[Array, Array]:
    """Fitted neurons x ordered variables: their weights, and the standard errors of those.

    Untuned ones are kept, since choosing neurons for their tuning would also choose their noise.
    """
    block = np.ix_(tuning.is_fitted, np.array(list(ordered_variables(code.samples)), dtype=int))
    return np.nan_to_num(tuning.weights[block]), np.nan_to_num(tuning.weight_errors[block])


def predicted_weights(code: PredictedCode) -> Array:
    """The code's directions on the ordered variables, with any mirror images that tie."""
    return np.vstack([code.weights, -code.weights[code.is_reversible]])


@lru_cache(1)  # every group, window or simulated experiment asks of the same code
def predicts_signs(code: PredictedCode) -> bool:
    """Whether the code mixes ordered variables more than slightly, and not with every sign."""
    if code.is_modular or code.weights.shape[1] < 2:
        return False
    sizes = np.abs(code.weights) / np.sqrt(code.variances.sum(axis=1, keepdims=True))
    any_signs = np.random.default_rng(0).choice([-1.0, 1.0], (64, sizes.shape[1]))
    is_mixed = (sizes > SLIGHT).sum(axis=1) > 1
    return bool(is_mixed.any() and (classify(code, any_signs, 0 * any_signs) < 0).any())


def classify(code: PredictedCode, weights: Array, errors: Array) -> Array:
    """1 for a neuron with two clear weights of predicted signs, -1 of others, and else 0."""
    signs = _clear_signs(weights, errors)
    count = np.count_nonzero(signs, axis=1)
    is_predicted = (signs @ np.sign(predicted_weights(code).round(3)).T).max(axis=1) == count
    return np.where(count > 1, np.where(is_predicted, 1, -1), 0)


def judge_signs(code: PredictedCode, tuning: Tuning, tests: int, seed: int) -> dict[str, Any]:
    """The keys of `theory.direction`.

    Where variables are correlated, neurons that add them are the hardest to tell from pure ones.
    So few of those are no support, unless randomly mixed neurons of this signal would show more.
    """
    weights, errors = signed_weights(code, tuning)
    classes, rng = classify(code, weights, errors), np.random.default_rng(seed)
    predicted, contrary = int((classes > 0).sum()), int((classes < 0).sum())
    keys = {"finding": "unresolved", "predicted": predicted, "contrary": contrary, "expected": 0}
    if not (is_tuned := tuning.is_tuned[tuning.is_fitted]).any():
        return keys

    random, optimal, untuned = _sign_rates(code, weights[is_tuned], errors[is_tuned], rng)
    if_random, if_optimal = is_tuned.sum() * random, is_tuned.sum() * optimal
    # A pure neuron's false weight has a predicted sign at most half the time, and perhaps never.
    with_one = np.count_nonzero(_clear_signs(weights, errors).any(axis=1))
    if_pure = with_one * FALSELY_MIXED * np.array([0.5, 1]) + (~is_tuned).sum() * untuned
    keys["expected"] = round(if_optimal[0])

    is_contrary = contrary - if_pure[1] > MOST_CONTRARY * (predicted + contrary)
    if is_contrary and _at_least(contrary, if_pure[1]) < STRICT / tests:
        return keys | {"finding": "other signs"}
    checks = (
        _at_least(predicted, if_pure[0]) < LENIENT / tests,  # not modular
        if_random[1] > FALSELY_MIXED * is_tuned.sum(),  # other signs would show
        pdtr(contrary, if_random[1]) < LENIENT / tests,  # not randomly mixed,
        contrary < (if_random[1] + if_optimal[1]) / 2,  # nor nearly so
        not (is_contrary and _at_least(contrary, if_pure[1]) < LENIENT),
        pdtr(predicted, ENOUGH_MIXED * if_optimal[0]) > STRICT,
    )
    return keys | {"finding": "as predicted"} if all(checks) else keys


def _clear_signs(weights: Array, errors: Array) -> Array:
    """The sign of each weight that is clear of its error and not slight, and 0 for the others."""
    sizes, threshold = np.abs(weights), -ndtri(FALSELY_MIXED / 2 / (weights.shape[1] - 1))
    is_clear = (sizes > threshold * errors) & (sizes > SLIGHT * sizes.max(axis=1, keepdims=True))
    return np.where(is_clear, np.sign(weights), 0)


def _sign_rates(
    code: PredictedCode, weights: Array, errors: Array, rng: np.random.Generator
) -> Iterator[Array]:
    """The shares of neurons like these that would show the predicted signs, and others.

    First if they were randomly mixed, then if optimal, and last if they were not tuned.
    """
    like = rng.choice(len(weights), SIMULATED_NEURONS)
    weights, errors = weights[like], errors[like]
    correlation = ordered_correlations(code.samples)
    covariance = np.linalg.pinv(correlation, hermitian=True)
    noise = rng.multivariate_normal(np.zeros(len(covariance)), covariance, len(like))
    noise *= errors / np.sqrt(covariance.diagonal())
    fitted = np.vecdot(weights @ correlation, weights)
    bias = errors**2 @ (1 / covariance.diagonal())
    random = rng.normal(size=weights.shape)
    optimal = rng.choice(code.weights, len(like), p=code.energy)
    for directions, gain in (random, WEAKER), (optimal, 1), (random, 0):
        own = np.maximum(np.vecdot(directions @ correlation, directions), 1e-12)
        lengths = np.sqrt(np.maximum(gain**2 * fitted - bias, 0) / own)
        classes = classify(code, lengths[:, None] * directions + noise, errors)
        yield np.array([np.mean(classes > 0), np.mean(classes < 0)])


def _at_least(count: int, mean: float) -> float:
    """The Poisson probability of `count` or more."""
    return float(pdtrc(count - 1, mean)) if count else 1.0
