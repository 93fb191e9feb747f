"""Differences between scores: of groups of neurons, of tasks, or of windows of time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from neuropriors.arrays import Array
from neuropriors.metrics.estimator.intervals import ALPHA, Estimate, shared_variance, simes, sums_by
from neuropriors.metrics.estimator.population import Summary


@dataclass(frozen=True)
class Difference:
    """The first score less the second.

    Attributes
    ----------
    interval, p_value
        Corrected for the number of pairs (Bonferroni).
    paired : bool
        Most of the neurons are in both, and each was compared with itself.
    replicated : bool
        False if the two come from different sessions or animals, and one has only one. A
        difference between those could then explain it.
    """

    names: tuple[str, str]
    difference: float
    interval: tuple[float, float]
    p_value: float
    paired: bool
    replicated: bool


def compare(
    summaries: Mapping[str, Summary], pairs: Sequence[tuple[str, str]] | None = None, tests: int = 0
) -> list[Difference]:
    """The `pairs`, or every pair in the order given, of those summaries that have a score.

    Neurons, sessions and animals with the same label in both are paired. `tests` is the number of
    pairs to correct for, if there are more than these.
    """
    scored = {name: each.estimate for name, each in summaries.items() if each.estimate}
    wanted = combinations(scored, 2) if pairs is None else pairs
    possible = [(one, other) for one, other in wanted if one in scored and other in scored]
    tests = max(tests, len(possible))
    return [_difference(pair, scored[pair[0]], scored[pair[1]], tests) for pair in possible]


def change_p_value(summaries: Sequence[Summary]) -> float | None:
    """The p-value of no change among the summaries that have a score, or None if under two do.

    Each is held against the mean of the others, and the first half against the second, which finds
    a steady trend. Simes's rule combines the tests.
    """
    estimates = [each.estimate for each in summaries if each.estimate]
    if (count := len(estimates)) < 2:
        return None
    halves = np.sign(np.arange(count) - (count - 1) / 2) / (count // 2)
    contrasts = [*((count * np.eye(count) - 1) / (count - 1)), halves]
    return float(simes([_contrast(estimates, weights, ALPHA)[2] for weights in contrasts]))


def _difference(
    names: tuple[str, str], first: Estimate, second: Estimate, tests: int
) -> Difference:
    value, margin, p_value = _contrast([first, second], np.array([1, -1]), ALPHA / tests)
    shared = np.isin(first.neurons, second.neurons).sum()
    fewest = min(len(first.clusters), len(second.clusters))
    return Difference(
        names,
        value,
        interval=(max(value - margin, -1), min(value + margin, 1)),
        p_value=min(p_value * tests, 1),
        paired=bool(shared > max(len(first.neurons), len(second.neurons)) / 2),
        replicated=fewest > 1 or np.array_equal(first.clusters, second.clusters),
    )


def _contrast(
    estimates: Sequence[Estimate], weights: Array, alpha: float
) -> tuple[float, float, float]:
    """A weighted sum of estimates, its margin, and the p-value of 0. Shared units are paired."""
    pairs = list(zip(weights, estimates, strict=True))
    value = sum(weight * float(np.clip(each.value, 0, 1)) for weight, each in pairs)
    by_neuron = _by_label([(each.neurons, weight * each.by_neuron) for weight, each in pairs])
    noise = _by_label([(each.neurons, weight * each.noise) for weight, each in pairs])
    by_cluster = _by_label([(each.clusters, weight * each.by_cluster) for weight, each in pairs])
    unseen = sum((weight * each.unseen) ** 2 for weight, each in pairs)
    error = np.sqrt((by_neuron**2).sum() + shared_variance(noise) + unseen)
    margin, tail = ndtri(1 - alpha / 2) * error, ndtr(-abs(value) / error)
    if error := np.linalg.norm(by_cluster):
        freedom = min(each.freedom for each in estimates if len(each.clusters) > 1)
        margin = max(margin, stdtrit(freedom, 1 - alpha / 2) * error)
        tail = max(tail, stdtr(freedom, -abs(value) / error))
    return float(value), float(margin), float(2 * tail)


def _by_label(parts: list[tuple[Array, Array]]) -> Array:
    labels, values = (np.concatenate(each) for each in zip(*parts, strict=True))
    distinct, member = np.unique(labels, return_inverse=True)
    return sums_by(member, values, len(distinct))
