"""Which of two descriptions of the same conditions the neurons are aligned with.

Left and right contrast span the same space as their difference and sum, so a population decodes
both equally well. Only single neurons can tell them apart: each follows one variable of the set
that it is aligned with, and two of the other.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.linalg import orth
from scipy.special import stdtrit

from neuropriors.analysis.agreement import TOLERANCE, Range
from neuropriors.analysis.forecast import forecast
from neuropriors.analysis.theory_check import by_condition
from neuropriors.arrays import Array
from neuropriors.data.design import Design
from neuropriors.metrics.tuning_modularity import TuningModularity

FEWEST_NEURONS = 10
RANDOM_NEURONS = 10_000
SETS = ("variables", "versus")


def align(
    first: Design, second: Design, tuning: TuningModularity, condition: Array
) -> dict[str, Any]:
    """The keys of `alignment`. `condition` is each trial's, in the first design."""
    designs = first, second
    in_second = np.empty(len(first.counts), dtype=int)
    in_second[first.condition] = second.condition
    sources = [first.sources, second.sources[in_second]]
    codes = [
        [own[:, group] for group in design.groups]
        for own, design in zip(sources, designs, strict=True)
    ]
    measured = [np.empty((2, 0))]
    for cohort in tuning.population.cohorts:
        if (used := tuning.used[cohort.neurons]).any():
            own = [[by_condition(code, cohort, condition) for code in each] for each in codes]
            responses = cohort.responses.take(used)
            measured.append(alignments(own, responses.trials, responses.means, responses.noise))
    scores = np.hstack(measured)
    scores = scores[:, ~np.isnan(scores).any(axis=0)]
    keys = {
        name: {"names": [variable.name for variable in design.variables]}
        | _mean(own)
        | _prediction(design, inputs, codes, first.counts)
        for name, design, inputs, own in zip(SETS, designs, sources, scores, strict=True)
    }
    winner = _winner(scores)
    return keys | {"aligned_with": winner, "summary": _summary(keys, winner, scores.shape[1])}


def alignments(
    codes: Sequence[Sequence[Array]], trials: Array, means: Array, noise: Array | float = 0.0
) -> Array:
    """Sets x neurons: 1 for a neuron that follows one variable of the set, and 0 on average for a
    neuron that weights the variables at random.

    This is the share of its linear tuning that the best variable explains, rescaled from chance.
    `codes` has a conditions x dimensions array for each variable of each set.
    """
    root = np.sqrt(trials)[:, None]

    def basis(code: Array) -> Array:
        return orth(root * (code - trials @ code / trials.sum()), 1e-6)

    spans = [basis(np.hstack(each)) for each in codes]
    bases = [[basis(code) for code in each] for each in codes]

    def shares(curves: Array, noise: Array | float) -> Array:
        def explained(basis: Array) -> Array:
            # Each dimension beyond the first would explain this much of pure noise.
            return ((basis.T @ curves) ** 2).sum(axis=0) - (basis.shape[1] - 1) * noise

        best = np.array([np.max([explained(each) for each in own], axis=0) for own in bases])
        whole = np.max([((span.T @ curves) ** 2).sum(axis=0) for span in spans], axis=0)
        return np.maximum(best, 0) / np.where(whole > 1e-12, whole, np.nan)

    either = orth(np.hstack(spans), 1e-6)
    random = either @ np.random.default_rng(0).normal(size=(either.shape[1], RANDOM_NEURONS))
    chance = shares(random, 0).mean(axis=1, keepdims=True)
    return (shares(root * means, noise) - chance) / (1 - chance)


def _mean(scores: Array) -> dict[str, Any]:
    if len(scores) < FEWEST_NEURONS:
        return {"alignment": None, "interval": None}
    low, high = _interval(scores)
    return {"alignment": float(scores.mean()), "interval": (low, min(high, 1.0))}


def _interval(scores: Array) -> Range:
    margin = stdtrit(len(scores) - 1, 0.975) * scores.std(ddof=1) / np.sqrt(len(scores))
    return float(scores.mean() - margin), float(scores.mean() + margin)


def _winner(scores: Array) -> str | None:
    """The set that is ahead both of the other and of chance."""
    if scores.shape[1] >= FEWEST_NEURONS:
        for name, own, other in zip(SETS, scores, scores[::-1], strict=True):
            if min(_interval(own)[0], _interval(own - other)[0]) > TOLERANCE:
                return name
    return None


def _prediction(
    design: Design, sources: Array, codes: Sequence[Sequence[Array]], counts: Array
) -> dict[str, Any]:
    """What the theory predicts, if the brain's variables are those of this design."""
    found = forecast(design)
    expected = None
    if (hypothesis := found.hypothesis) is not None:
        each = alignments(codes, counts, sources @ hypothesis.directions.T) @ hypothesis.energy
        expected = dict(zip(SETS, each.tolist(), strict=True))
    return {"verdict": found.verdict, "energy_saving": found.energy_saving, "expected": expected}


def _summary(keys: dict[str, Any], winner: str | None, neurons: int) -> str:
    first, second = (" and ".join(keys[name]["names"]) for name in SETS)
    if neurons < FEWEST_NEURONS:
        return f"Alignment needs at least {FEWEST_NEURONS} tuned neurons, and there are {neurons}."
    if winner is None:
        return f"The neurons align no more clearly with {first} than with {second}, or the reverse."
    ahead, behind = (first, second) if winner == SETS[0] else (second, first)
    return f"The neurons align with {ahead}, not with {behind}."
