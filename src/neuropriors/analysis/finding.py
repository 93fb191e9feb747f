"""A population beside the theory's code: the gap between their scores, and what that shows."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from neuropriors.analysis.predicted_code import PredictedCode
from neuropriors.analysis.signs import judge_signs, predicts_signs
from neuropriors.metrics.estimator import Summary, Tuning

ALPHA = 0.05
# Real neurons are never exactly linear, so in any number of them a smaller gap counts for nothing.
TOLERANCE = 0.05
# The gap's interval must lie within this of 0. A sample from a mixed code varies more.
MODULAR_MARGIN, MIXED_MARGIN = 0.15, 0.25
MOST_INTERACTION = 0.2  # the top of the interval of their share
# A variable is hardly encoded if it has less than this part of the share that the theory gives it.
UNENCODED = 0.2

HEADLINES = {
    "as predicted": "As predicted",
    "more mixed": "More mixed than predicted",
    "more modular": "More modular than predicted",
    "other signs": "Mixed with other signs than predicted",
    "unresolved": "Unresolved",
}
OTHER_CAUSES = (
    "The theory is conditional on what the neurons encode, so other causes can explain this: a "
    "variable that wasn't listed, merged units, or a wider range than the task's."
)


def without_prediction(summary: str) -> dict[str, Any]:
    """The keys of `theory`, where there is no code to hold the neurons against."""
    keys = "expected", "gap", "gap_interval", "margin", "finding", "alternative", "direction"
    return dict.fromkeys(keys) | {"summary": summary}


def hold_against(
    code: PredictedCode, tuning: Tuning, summary: Summary, tests: int = 1, seed: int = 0
) -> dict[str, Any]:
    """The keys of `theory`, for one of `tests` populations."""
    expected = code.expected(summary.influence[tuning.is_tuned])
    margin = MODULAR_MARGIN if code.is_modular else MIXED_MARGIN
    other = summary.rotated if code.is_modular else 1.0
    keys = without_prediction("Unresolved: there is no score to hold against the theory.") | {
        "expected": expected,
        "margin": margin,
        "finding": "unresolved",
        "alternative": {"code": code.alternative, "expected": other and (other, other)},
    }
    if summary.score is None or summary.estimate is None:
        return keys

    interval = summary.estimate.interval(ALPHA / tests)
    gap, low, high = (float(x - np.clip(x, *expected)) for x in (summary.score, *interval))
    signs = judge_signs(code, tuning, tests, seed) if predicts_signs(code) else None
    doubts = list(_doubts(code, summary, interval, signs))
    if max(-low, high) > margin:
        doubts.insert(0, f"The gap's interval does not lie within {margin} of 0.")
    if high < -TOLERANCE:
        finding = "more mixed"
    elif signs and signs["finding"] == "other signs":
        finding = "other signs"
    elif low > TOLERANCE and not _unencoded(code, summary):
        finding = "more modular"
    else:
        finding = "unresolved" if doubts else "as predicted"

    scores = " to ".join(dict.fromkeys(f"{end:.2f}" for end in expected))
    within = f", within the margin of {margin}" if finding == "as predicted" else ""
    sentences = [
        f"{HEADLINES[finding]}: the optimal code would score {scores}, and the gap from that is "
        f"{gap:z.2f} ({low:z.2f} to {high:z.2f}){within}."
    ]
    if signs:
        sentences.append(
            f"Clearly mixed neurons: {signs['predicted']:,} with the predicted signs (about "
            f"{signs['expected']:,} expected), and {signs['contrary']:,} with others."
        )
    if finding == "unresolved":
        sentences += doubts[:2]
    if low > 0 or high < 0 or finding == "other signs":
        sentences.append(OTHER_CAUSES)
    found = {"gap": gap, "gap_interval": (low, high), "finding": finding, "direction": signs}
    return keys | found | {"summary": " ".join(sentences)}


def _doubts(
    code: PredictedCode,
    summary: Summary,
    interval: tuple[float, float],
    signs: dict[str, Any] | None,
) -> Iterator[str]:
    """What, besides the gap, keeps a population from being as predicted."""
    if absent := _unencoded(code, summary):
        yield (
            f"The neurons hardly encode {' or '.join(map(repr, absent))}, and the theory is about "
            "a population that encodes every variable."
        )
    if summary.interaction_interval is None:
        yield "There are too few samples to rule out interactions, which the theory never predicts."
    elif (most := summary.interaction_interval[1]) > MOST_INTERACTION:
        yield f"Interactions, which the theory never predicts, may hold {most:.0%} of the tuning."
    if signs and signs["finding"] != "as predicted":
        yield "Those counts don't single out the optimal code."
    if not signs and interval[0] <= (summary.rotated or 0) <= interval[1]:
        yield "The score doesn't rule out randomly mixed neurons."
    if not code.is_modular and interval[1] >= 1:
        yield "The score doesn't rule out modular neurons."


def _unencoded(code: PredictedCode, summary: Summary) -> list[str]:
    shares = summary.variable_shares or {}
    return [
        variable.name
        for variable, predicted in zip(code.samples.variables, code.variable_shares, strict=True)
        if shares.get(variable.name, 0) < UNENCODED * predicted
    ]
