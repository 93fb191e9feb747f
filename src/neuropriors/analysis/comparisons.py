"""Comparisons: of groups of neurons, of tasks, and of two sets of variables."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from itertools import combinations
from math import comb
from typing import Any

import numpy as np

from neuropriors.analysis.finding import TOLERANCE
from neuropriors.analysis.forecast import listing
from neuropriors.analysis.hypothesis import Hypothesis
from neuropriors.analysis.population import PopulationScore
from neuropriors.analysis.predicted_code import PredictedCode, curve_variances
from neuropriors.arrays import Array
from neuropriors.data.design import Design
from neuropriors.metrics.estimator import Difference, Summary, compare, squared_selectivity

UNEQUAL_SIGNAL, UNEQUAL_SAMPLES = 1.5, 2
# Signal decides which neurons weigh most, and so can move a mixed code's score by about this.
SIGNAL_EFFECT = 0.15
THINNED = "Where one of a pair has over twice the samples, it is compared on a subset that matches."
RANDOM_NEURONS = 4000
DIFFERENCE = "difference", "interval", "p_value"

Scores = Mapping[str, PopulationScore]
Thinned = Callable[[str, float], PopulationScore | None]  # one of them, on a share of its samples


def compare_groups(groups: Scores, thinned: Thinned) -> tuple[list[dict[str, Any]], list[str]]:
    """Each pair with scores, the higher first; and what else could explain a difference."""
    ranked = dict(sorted(groups.items(), key=lambda item: -(item[1].score or 0)))
    pairs, doubts = _differences(ranked, thinned)
    comparisons = []
    for pair in pairs:
        keys = {"groups": pair.names} | {key: getattr(pair, key) for key in DIFFERENCE}
        comparisons.append(keys | _signals(pair, groups))
    return comparisons, doubts


def compare_tasks(tasks: Scores, thinned: Thinned) -> tuple[list[dict[str, Any]], list[str]]:
    """Each pair: the first's score less the second's, as predicted and as found."""
    pairs, doubts = _differences(tasks, thinned)
    found, comparisons = {pair.names: pair for pair in pairs}, []
    for names in combinations(tasks, 2):
        first, second = (tasks[name].theory["expected"] for name in names)
        predicted = float(np.mean(first) - np.mean(second)) if first and second else None
        measured = {key: getattr(found.get(names), key, None) for key in (*DIFFERENCE, "paired")}
        comparisons.append({"tasks": names, "predicted": predicted} | measured)
    return comparisons, doubts


def _differences(scores: Scores, thinned: Thinned) -> tuple[list[Difference], list[str]]:
    """Every pair that can be compared, and what to know about them.

    With fewer samples the strongest neurons count for more, which can change a score. So where one
    of a pair has many more samples, it is `thinned` to match the other.
    """
    samples = {
        n: each.tuning.samples.mean() for n, each in scores.items() if each.score is not None
    }
    pairs: list[Difference] = []
    thinned, notes = cache(thinned), []
    for names in combinations(samples, 2):
        matched = {name: scores[name].summary for name in names}
        smaller, larger = sorted(names, key=samples.__getitem__)
        if (ratio := samples[larger] / samples[smaller]) > UNEQUAL_SAMPLES:
            # Shares go in steps of the square root of 2, so that many pairs need few fits.
            if not (fewer := thinned(larger, 2 ** (-round(2 * np.log2(ratio)) / 2))):
                continue
            matched[larger], notes = fewer.summary, [THINNED]
        pairs += compare(matched, tests=comb(len(samples), 2))
    return pairs, [*(doubt for pair in pairs for doubt in _doubts(pair, scores)), *notes]


def align(
    sets: Mapping[str, Hypothesis], scores: Mapping[str, Summary], seed: int
) -> dict[str, Any]:
    """The keys of `alignment`, for the sets "variables" and "versus" and their main effects.

    Left and right contrast span the same space as their difference and sum, so a population decodes
    both equally well. Only single neurons can tell them apart: each follows one variable of the set
    that it is aligned with, and two of the other.
    """
    chance = {name: _chance(each.samples, seed) for name, each in sets.items()}

    def rescaled(score: float, name: str) -> float:
        return (score - chance[name]) / (1 - chance[name])

    keys: dict[str, Any] = {}
    for name, each in sets.items():
        score, interval, code = scores[name].score, scores[name].interval, each.code
        expected = code and {
            other: rescaled(_code_score(code, own.samples), other) for other, own in sets.items()
        }
        keys[name] = {
            "names": [variable.name for variable in each.samples.variables],
            "alignment": None if score is None else rescaled(score, name),
            "interval": interval and tuple(rescaled(end, name) for end in interval),
            "verdict": each.verdict,
            "energy_saving": each.energy_saving,
            "expected": expected,
        }
    named = {name: listing(each["names"]) for name, each in keys.items()}
    aligned_with, summary = None, "No alignment, for want of a score in both sets of variables."
    for pair in compare(scores):
        ahead, behind = pair.names if pair.difference > 0 else pair.names[::-1]
        low, high = pair.interval
        if min(max(low, -high), keys[ahead]["interval"][0]) > TOLERANCE:
            aligned_with = ahead
            summary = f"The neurons align with {named[ahead]}, not with {named[behind]}."
        else:
            sets_named = " than with ".join(named.values())
            summary = f"The neurons align no more clearly with {sets_named}, or the reverse."
    return keys | {"aligned_with": aligned_with, "summary": summary}


def _signals(pair: Difference, scores: Mapping[str, PopulationScore]) -> dict[str, Any]:
    """The first's signal over the second's, and whether that could explain their difference."""
    first, second = (
        max(np.nansum(each.signals * each.summary.influence), 1e-9)
        / max(each.summary.influence.sum(), 1e-9)
        for each in map(scores.__getitem__, pair.names)
    )
    ratio, (low, high) = first / second, pair.interval
    could_explain = max(ratio, 1 / ratio) > UNEQUAL_SIGNAL and max(low, -high) < SIGNAL_EFFECT
    return {"signal_ratio": ratio, "signal_could_explain": bool(could_explain)}


def _doubts(pair: Difference, scores: Mapping[str, PopulationScore]) -> Iterator[str]:
    """What else could explain a difference whose interval is clear of 0."""
    if pair.interval[0] <= 0 <= pair.interval[1]:
        return
    if _signals(pair, scores)["signal_could_explain"]:
        higher, lower = pair.names if pair.difference > 0 else pair.names[::-1]
        yield f"Unequal signal could explain why {higher!r} scores above {lower!r}."
    if not pair.replicated:
        yield (
            f"A difference between sessions could explain why {pair.names[0]!r} and "
            f"{pair.names[1]!r} differ: one of them rests on a single session or animal."
        )


def _covariance(design: Design) -> Array:
    return (design.sources.T * design.counts) @ design.sources / design.counts.sum()


def _selectivity(design: Design, weights: Array) -> Array:
    """Of linear neurons with these weights (neurons x the design's dimensions)."""
    each = zip(design.variables, design.codes, design.groups, strict=True)
    variances = [curve_variances(variable, code, weights[:, at]) for variable, code, at in each]
    return squared_selectivity(np.column_stack(variances) + 1e-12)


def _chance(design: Design, seed: int) -> float:
    """The score of linear neurons whose tuning favours no direction, however it is described."""
    precision = np.linalg.pinv(_covariance(design), hermitian=True)
    rng, mean = np.random.default_rng(seed), np.zeros(len(precision))
    weights = rng.multivariate_normal(mean, precision, RANDOM_NEURONS, method="eigh")
    return float(_selectivity(design, weights).mean())


def _code_score(code: PredictedCode, design: Design) -> float:
    """The noise-free score of a code, in other variables on the same samples."""
    totals = np.zeros((len(code.samples.counts), design.sources.shape[1]))
    np.add.at(totals, code.samples.condition, design.sources[design.condition])
    weights = code.curves @ totals @ np.linalg.pinv(_covariance(design), hermitian=True)
    return float(_selectivity(design, weights / len(design.rows)) @ code.energy)
