"""The test of the theory: does a population score, and mix, as the design's optimal code does?"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from neuropriors.analysis import direction
from neuropriors.analysis.agreement import Agreement, Range, combine, judge_score
from neuropriors.analysis.expectation import Expectation, expect
from neuropriors.analysis.hypothesis import Hypothesis
from neuropriors.arrays import Array
from neuropriors.metrics.anova import Anova
from neuropriors.metrics.cohorts import Cohort
from neuropriors.metrics.responses import summing_matrix
from neuropriors.metrics.tuning_modularity import TuningModularity

# A variable is not encoded if it has less than this part of the tuning that the theory gives it.
UNREPRESENTED = 0.2
HEADLINES = {
    "agrees": "The recording agrees with the theory.",
    "disagrees": "The recording disagrees with the theory.",
    "underpowered": "The recording is underpowered to test the theory.",
}
OF_SCORE = {
    "agrees": "fits the first and rules out the second",
    "disagrees": "rules out the first",
    "underpowered": "rules out neither",
}
OF_SIGNS = {
    "agrees": "supports it",
    "disagrees": "contradicts it",
    "underpowered": "is inconclusive",
}


@dataclass(frozen=True, eq=False)
class Weights:
    """The used neurons' weights on the ordered variables, beside those that the theory predicts."""

    names: list[str]
    measured: Array  # neurons x variables
    predicted: Array  # directions x variables
    kinds: Array | None  # as `direction.classify` gives them, if the theory predicts signs


@dataclass(frozen=True, eq=False)
class TheoryCheck:
    """The keys of a result's `theory`, and the weights behind them."""

    keys: dict[str, Any]
    weights: Weights | None = None


def check_theory(
    hypothesis: Hypothesis | None, tuning: TuningModularity, condition: Array, seed: int
) -> TheoryCheck:
    """Compare a population with the theory. `condition` is each trial's, in the design."""
    if hypothesis is None:
        keys = dict.fromkeys(["expected", "agreement", "alternative", "direction"])
        return TheoryCheck(keys | {"summary": "No verdict: the theory's code is not known."})
    expected = _expectation(hypothesis, tuning, condition, seed)
    interval, weights = tuning.additive_interval, _weights(hypothesis, tuning, condition)
    sentences = [
        f"The theory's code would score {_span(expected.theory)} on main effects, and "
        f"{hypothesis.alternative} neurons {_span(expected.alternative)}."
    ]
    agreement: Agreement = "underpowered"
    signs = None
    if interval is None:
        sentences.append("These neurons have no such score.")
    elif absent := _unrepresented(hypothesis, tuning):
        sentences.append(
            f"But these neurons hardly respond to {' or '.join(map(repr, absent))}, and the theory "
            "is about a population that encodes every variable."
        )
    else:
        agreement = judge_score(interval, expected.theory, expected.alternative)
        sentences.append(
            f"These neurons score {tuning.additive_score:.2f} (95% interval {_span(interval)}), "
            f"which {OF_SCORE[agreement]}."
        )
        if weights is not None and weights.kinds is not None:
            signs = _signs(weights.kinds, expected.mixed_share)
            agreement = combine(agreement, signs["agreement"])
            sentences.append(
                f"Of {len(weights.kinds):,} neurons, {signs['predicted']:,} are clearly mixed with "
                f"the predicted signs (the theory expects about {signs['expected']:,} or more) and "
                f"{signs['contrary']:,} with others, which "
                f"{OF_SIGNS[signs['agreement']]}."
            )
    keys = {
        "expected": expected.theory,
        "agreement": agreement,
        "alternative": {"code": hypothesis.alternative, "expected": expected.alternative},
        "direction": signs,
        "summary": " ".join([HEADLINES[agreement], *sentences]),
    }
    return TheoryCheck(keys, weights)


def _unrepresented(hypothesis: Hypothesis, tuning: TuningModularity) -> list[str]:
    """The variables that have far less of the used neurons' tuning than the theory gives them."""
    variances = tuning.matrix[:, tuning.used]
    shares = (variances / np.abs(variances).sum(axis=0)).mean(axis=1)
    is_absent = shares < UNREPRESENTED * hypothesis.variable_shares
    return [name for name, absent in zip(tuning.sources, is_absent, strict=True) if absent]


def _expectation(
    hypothesis: Hypothesis, tuning: TuningModularity, condition: Array, seed: int
) -> Expectation:
    """The twins see the trials that most used neurons saw, and have the signal of any neuron."""
    if tuning.additive_score is None or tuning.population.is_exact:
        return Expectation.without_noise(hypothesis)
    cohort = max(
        tuning.population.cohorts,
        key=lambda each: (tuning.used[each.neurons].sum(), each.anova.trials.tolist()),
    )
    neurons = tuning.to_frame()
    squares = np.sort((neurons["signal"] * neurons["trials"]).dropna().to_numpy())
    anova = Anova(_levels(tuning, cohort), cohort.anova.trials)
    sources = by_condition(hypothesis.design.sources, cohort, condition)
    used_share = tuning.used.sum() / len(squares)
    return expect(hypothesis, anova, sources, squares, used_share, np.random.default_rng(seed))


def _weights(hypothesis: Hypothesis, tuning: TuningModularity, condition: Array) -> Weights | None:
    design, population = hypothesis.design, tuning.population
    names = [design.variables[i].name for i in direction.ordered_variables(design)]
    if len(names) < 2 or not tuning.used.any():
        return None
    fits = []
    for cohort in population.cohorts:
        if (used := tuning.used[cohort.neurons]).any():
            levels, sources = (
                _levels(tuning, cohort),
                by_condition(design.sources, cohort, condition),
            )
            fit = direction.fit_slopes(design, levels, sources, cohort.responses.take(used))
            inflation = population.drift.inflation[cohort.neurons[used], None]
            fits.append((fit.values, fit.errors * np.sqrt(inflation)))
    slopes = direction.Slopes(*map(np.vstack, zip(*fits, strict=True)))
    kinds = direction.classify(slopes, hypothesis) if direction.predicts_signs(hypothesis) else None
    return Weights(names, slopes.values, direction.predicted_weights(hypothesis), kinds)


def _signs(kinds: Array, expected_share: float) -> dict[str, Any]:
    return {
        "agreement": direction.judge_signs(kinds, expected_share),
        "predicted": int((kinds > 0).sum()),
        "contrary": int((kinds < 0).sum()),
        "expected": round(expected_share * len(kinds)),
    }


def by_condition(values: Array, cohort: Cohort, condition: Array) -> Array:
    """`values`, with a row for each of the design's conditions, in a cohort's or their bins."""
    tally = summing_matrix(cohort.of_trial) @ summing_matrix(condition[cohort.rows]).T
    return (tally @ values[: tally.shape[1]]) / cohort.anova.trials[:, None]


def _levels(tuning: TuningModularity, cohort: Cohort) -> Array:
    """The cohort's conditions x variables, with the variables in the design's order."""
    return cohort.anova.levels[:, tuning.population.conditions.column_of_source]


def _span(ends: Range) -> str:
    return " to ".join(dict.fromkeys(f"{end:.2f}" for end in ends))
