"""Whether groups of neurons differ in tuning modularity."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import stdtr, stdtrit

from neuropriors.metrics.estimate import TAIL, Estimate
from neuropriors.metrics.modularity import ROUNDING

UNEQUAL_SIGNAL = 1.5  # a ratio of two groups' mean signal


@dataclass(frozen=True)
class Comparison:
    """The first group's score less the second's, corrected for the number of comparisons."""

    groups: tuple[str, str]
    difference: float
    interval: tuple[float, float]  # all the intervals hold together 95% of the time
    p_value: float
    signal_ratio: float | None  # the first group's mean signal over the second's
    signal_could_explain: bool  # signal differs, and the difference is within the bias it causes


def compare_groups(groups: Mapping[str, Estimate | None]) -> list[Comparison]:
    """Every pair of the groups with a score, the higher first, with Bonferroni's correction."""
    scored = {name: each for name, each in groups.items() if each}
    pairs = list(combinations(sorted(scored, key=lambda name: (-scored[name].score, name)), 2))
    return [_compare(pair, scored[pair[0]], scored[pair[1]], len(pairs)) for pair in pairs]


def _compare(names: tuple[str, str], first: Estimate, second: Estimate, pairs: int) -> Comparison:
    difference = first.score - second.score
    below, above, p_value = _margins(first, second, pairs)
    weaker, stronger = sorted([first.signal, second.signal])
    bias = max(first.greatest_bias, second.greatest_bias)
    return Comparison(
        groups=names,
        difference=difference,
        interval=(max(difference - below, -1), min(difference + above, 1)),
        p_value=p_value,
        signal_ratio=first.signal / second.signal if weaker > 0 and stronger < np.inf else None,
        signal_could_explain=stronger > UNEQUAL_SIGNAL * weaker and difference - below < bias,
    )


def _margins(first: Estimate, second: Estimate, comparisons: int) -> tuple[float, float, float]:
    """How far the difference's interval reaches down and up, and the p value of no difference.

    The margins are recovered from those of the two scores (Zou and Donner, 2008), so they keep
    their skew and their allowance for bias.
    """
    one, other = (np.abs(np.subtract(each.interval, each.score)) for each in (first, second))
    below, above = np.hypot(one, other[::-1])
    # Welch's degrees of freedom say how much wider a stricter interval must be.
    squares = np.array([one[0], other[1]]) ** 2 + ROUNDING
    freedom = (
        squares.sum() ** 2
        / (squares**2 / [first.degrees_of_freedom, second.degrees_of_freedom]).sum()
    )
    usual, strict = stdtrit(freedom, [1 - TAIL, 1 - TAIL / comparisons])
    t = usual * (first.score - second.score) / max(below, ROUNDING)
    p_value = min(2 * comparisons * stdtr(freedom, -t), 1)
    return float(below * strict / usual), float(above * strict / usual), float(p_value)
