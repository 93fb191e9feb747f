"""Tuning modularity: a score for noisy recordings, from 0 (evenly mixed) to 1 (modular)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from neuropriors.arrays import Array
from neuropriors.metrics.conditional_variance import conditional_effects
from neuropriors.metrics.detection import tuning_threshold
from neuropriors.metrics.responses import (
    Conditions,
    find_conditions,
    standardised_blocks,
    summarise,
)
from neuropriors.metrics.samples import paired_samples
from neuropriors.metrics.twins import true_signal, twin_selectivities

DRAWS = 2000  # of the bootstrap
LEAST_EVENTS = 5  # trials on which a noisy neuron must differ from its median to be tested
USED = "used"


@dataclass(frozen=True)
class TuningModularity:
    """The score, which is None if no neuron is detectably tuned, and what it rests on."""

    score: float | None
    interval: tuple[float, float] | None  # 95%, from a bootstrap over neurons
    draws_skipped: int  # bootstrap draws that held no tuned neuron
    reference: dict[str, float | None]  # "modular" and "mixed", on these trials at this signal
    matrix: Array  # sources x neurons: the share of a neuron's variance that a source explains
    sources: tuple[str, ...]
    _neurons: pd.DataFrame

    @property
    def used(self) -> Array:
        """The neurons that enter the score."""
        return (self._neurons["status"] == USED).to_numpy()

    def to_frame(self) -> pd.DataFrame:
        """A row a neuron. The score is the mean of `selectivity` less `noise_bias`."""
        shares = {f"variance_{name}": self.matrix[i] for i, name in enumerate(self.sources)}
        return self._neurons.assign(**shares)


def tuning_modularity(
    activity: ArrayLike, sources: ArrayLike, *, progress: bool = False
) -> TuningModularity:
    """How modular the tuned neurons in `activity` (trials x neurons) are.

    `sources` is trials x variables; each distinct value is a level, and conditions must repeat.
    NaN marks a trial on which a neuron was not recorded. The score is Eq. 108 on the variance that
    each variable explains beyond the others, over tuned neurons, less the bias that noise adds.
    With `progress`, long work shows a bar on stderr.

    >>> rng = np.random.default_rng(0)
    >>> sources = rng.integers(3, size=(600, 2))
    >>> round(tuning_modularity(rng.poisson(2 + 3 * np.tile(sources, 20)), sources).score, 1)
    1.0
    >>> print(tuning_modularity(rng.poisson(5, size=(600, 40)), sources).score)
    None
    """
    samples = paired_samples(activity, sources, allow_missing=True)
    conditions, names = find_conditions(samples), tuple(samples.sources.columns)
    blocks = [_describe(block, conditions) for block in standardised_blocks(samples.activity)]
    neurons = pd.concat([frame for frame, _ in blocks], ignore_index=True)
    matrix = np.hstack([variance for _, variance in blocks])
    status, threshold = _status(neurons, matrix, samples.activity, conditions.of_trial, progress)

    used = status == USED
    table = pd.DataFrame(
        {
            "neuron": samples.neurons,
            "status": status,
            "trials": neurons["trials"],
            "p_value": neurons["p_value"],
            "preferred": pd.Series(np.array(names)[matrix.argmax(axis=0)]).where(used),
            "selectivity": neurons["selectivity"].where(used),
            "noise_bias": neurons["noise_bias"].where(used),
        }
    )
    if not used.any():
        nothing: dict[str, float | None] = {"modular": None, "mixed": None}
        return TuningModularity(None, None, 0, nothing, matrix, names, table)
    corrected = (table["selectivity"] - table["noise_bias"]).to_numpy()[used]
    interval, skipped = _bootstrap(corrected, len(used))
    signal = true_signal(matrix, neurons["total_error"].to_numpy())
    twins = twin_selectivities(samples.activity, signal, used, conditions, threshold)
    reference = {name: _score(each) if len(each) else None for name, each in twins.items()}
    return TuningModularity(_score(corrected), interval, skipped, reference, matrix, names, table)


def _describe(activity: Array, conditions: Conditions) -> tuple[pd.DataFrame, Array]:
    """Statistics of a block of standardised neurons, and their conditional variances."""
    responses = summarise(activity, conditions)
    effects = conditional_effects(responses, conditions.levels)
    trials = responses.trials.sum(axis=0).astype(int)
    median = np.sort(activity, axis=0)[trials // 2, np.arange(len(trials))]
    columns = {
        "trials": trials,
        "spare_trials": responses.spare_trials,
        "events": (np.abs(activity - median) > 0).sum(axis=0),
        "noise": responses.noise,
        "p_value": np.where(responses.spare_trials > 0, responses.p_values, np.nan),
        "total_error": effects.total_error,
        "selectivity": effects.selectivity,
        "noise_bias": effects.noise_bias,
    }
    return pd.DataFrame(columns), effects.variance


def _status(
    neurons: pd.DataFrame, matrix: Array, activity: Array, of_trial: Array, progress: bool
) -> tuple[Array, float]:
    """`USED`, or why a neuron is not; and the p value up to which a neuron is tuned."""
    events, p_values = neurons["events"].to_numpy(), neurons["p_value"].to_numpy()
    is_untestable = (neurons["spare_trials"].to_numpy() == 0) | np.isnan(matrix).any(axis=0)
    # A model's exact activations need no test, however few they are.
    is_exact = not neurons["noise"].any()
    is_sparse = events < (1 if is_exact else LEAST_EVENTS)
    tested = ~is_untestable & ~is_sparse
    threshold = 1 if is_exact else tuning_threshold(activity, of_trial, p_values, tested, progress)
    reasons = {
        "too few trials": is_untestable,
        "constant": events == 0,
        "nearly constant": is_sparse,
        "no detectable tuning": p_values > threshold,
        "tuned, but the design can't say to what": neurons["selectivity"].isna().to_numpy(),
    }
    return np.select(list(reasons.values()), list(reasons), USED), threshold


def _score(corrected: Array) -> float:
    return float(np.clip(corrected.mean(), 0, 1))


def _bootstrap(corrected: Array, neurons: int) -> tuple[tuple[float, float], int]:
    """Resample all the neurons: a 95% interval, and how many draws held none that is tuned."""
    rng, ascending = np.random.default_rng(0), np.sort(corrected)
    sizes = rng.binomial(neurons, len(corrected) / neurons, DRAWS)
    scores = [_score(rng.choice(ascending, size)) for size in sizes if size]
    # A single neuron says nothing of how neurons differ.
    low, high = np.percentile(scores, [2.5, 97.5]) if len(corrected) > 1 else (0, 1)
    return (float(low), float(high)), DRAWS - len(scores)
