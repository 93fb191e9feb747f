"""The scores of one set of neurons."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from neuropriors.analysis.predicted_code import (
    PredictedCode,
    curve_variances,
    ordered_correlations,
    ordered_variables,
)
from neuropriors.arrays import Array
from neuropriors.data.recording import RecordingData
from neuropriors.errors import InputError, did_you_mean
from neuropriors.metrics.estimator import TUNED, Summary, Tuning
from neuropriors.results import DETAIL, ON_REQUEST, Result

GREATEST_SIGNAL = 1e4  # given to noise-free neurons


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PopulationScore(Result):
    """The scores of one set of neurons. What the data can't say is None.

    Attributes
    ----------
    score, interval, interval_over, reason
        From 0 (evenly mixed) to 1 (modular); its 95% interval, over "neurons", "sessions" or
        "animals"; or why there is none.
    additive_score, additive_interval
        The same for main effects alone.
    segregation, segregation_interval
        0 if all neurons weigh the variables alike, and 1 if no neuron has two.
    variable_shares, interaction_share
        Each variable's share of the main effects, and the interactions' share of all the tuning.
    reference, rotated_p
        The scores of `modular` and `mixed` neurons, and of these `rotated` at random; and the
        chance of so high a score under such rotations.
    drift : str or None
        "allowed for" if the noise is autocorrelated, "confounded" if a variable can't be told from
        drift, and "sorted" with `interleaved`.
    neurons_used, neurons_total, neurons_left_out, trials_per_neuron
        How many are tuned, at a false discovery rate of 1%; how many there are; the rest, by
        reason; and the fewest and most samples of one.
    cinfom, cinfom_shuffled
        With `cinfom`, the paper's metric and its value by chance.
    theory : dict
        The range of scores `expected` of the optimal code, the `gap` from it, and the `finding`.
    change_p : float, optional
        With `step`, the p-value of no change in score among the windows that have one.
    """

    score: float | None = None
    interval: tuple[float, float] | None = None
    interval_over: str | None = None
    reason: str | None
    additive_score: float | None = None
    additive_interval: tuple[float, float] | None = None
    segregation: float | None = None
    segregation_interval: tuple[float, float] | None = None
    variable_shares: dict[str, float] | None = None
    interaction_share: float | None = None
    reference: dict[str, float | None]
    rotated_p: float | None = None
    drift: str | None = None
    neurons_used: int
    neurons_total: int
    neurons_left_out: dict[str, int]
    trials_per_neuron: tuple[int, int]
    cinfom: float | None = None
    cinfom_shuffled: float | None = None
    theory: dict[str, Any]
    change_p: float | None = field(default=None, metadata=ON_REQUEST)
    status: pd.Series = field(metadata=DETAIL)  # by neuron: tuned, or why not
    tuning: Tuning = field(metadata=DETAIL)
    summary: Summary = field(metadata=DETAIL)
    recording: RecordingData = field(metadata=DETAIL)
    code: PredictedCode | None = field(default=None, metadata=DETAIL)

    @property
    def signals(self) -> Array:
        """The variance of each neuron's tuning over that of its noise."""
        tuning, design = self.tuning, self.recording.design
        weights = np.nan_to_num(tuning.weights[:, list(ordered_variables(design))])
        shared = np.vecdot(weights @ ordered_correlations(design) - weights, weights)
        # A discrete variable's variance is over its levels, and the noise is over the samples.
        over_levels = [
            curve_variances(variable, code, np.eye(code.shape[1])).mean()
            for variable, code in zip(design.variables, design.codes, strict=True)
        ]
        explained = np.clip(np.nansum(tuning.variances / [*over_levels, 1], axis=1) + shared, 0, 1)
        ratios = explained / np.maximum(1 - explained, 1 / GREATEST_SIGNAL)
        return np.where(tuning.is_fitted, ratios, np.nan)

    def to_frame(self) -> pd.DataFrame:
        """One row, with the score, what to compare it with, and the counts of neurons."""
        return pd.DataFrame([score_row(self.to_dict())])

    def __repr__(self) -> str:
        score = "no score"
        if self.interval is not None:
            score = f"{self.score:.2f} ({self.interval[0]:.2f} to {self.interval[1]:.2f})"
        counts = f"{self.neurons_used:,} of {self.neurons_total:,} neurons tuned"
        return f"<{type(self).__name__}: {score}, {counts}>"


def counts_of(status: pd.Series) -> dict[str, Any]:
    """The fields that count neurons, from each one's status."""
    counts = status.value_counts()
    return {
        "status": status,
        "neurons_used": int(counts.get(TUNED, 0)),
        "neurons_total": len(status),
        "neurons_left_out": counts.drop(TUNED, errors="ignore").to_dict(),
    }


def score_row(keys: dict[str, Any]) -> dict[str, Any]:
    """A population's JSON keys as a row of a table."""
    theory, (low, high) = keys["theory"], keys["interval"] or (None, None)
    least, greatest = theory["expected"] or (None, None)
    numbers = {"score": keys["score"], "low": low, "high": high, **keys["reference"]}
    numbers |= {key: keys[key] for key in ("additive_score", "segregation", "interaction_share")}
    numbers |= {"expected_low": least, "expected_high": greatest, "gap": theory["gap"]}
    row = {name: np.nan if value is None else value for name, value in numbers.items()}
    counts = {key: keys[key] for key in ("neurons_used", "neurons_total")}
    return row | {"finding": theory["finding"]} | counts


def positions(kind: str, names: Sequence[str], known: Any) -> list[int]:
    """Where the user's names of neurons or variables stand among the known ones."""
    places = {name: position for position, name in enumerate(known)}
    for name in names:
        if name not in places:
            raise InputError(f"No {kind} is called {name!r}. {did_you_mean(name, places)}")
    return [places[name] for name in names]
