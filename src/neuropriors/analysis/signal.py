"""How strongly neurons are tuned: in a recording, and in a planned experiment."""

from dataclasses import dataclass
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from neuropriors.analysis.predicted_code import (
    curve_variances,
    ordered_correlations,
    ordered_variables,
)
from neuropriors.arrays import Array
from neuropriors.data.design import Design
from neuropriors.errors import InputError
from neuropriors.io.formats import as_table
from neuropriors.metrics.estimator import TUNED, Tuning

BASELINE, MODULATION, TUNED_SHARE = 2.0, 2.0, 1.0
MAX_SPIKES = 10_000
GREATEST_SIGNAL = 1e4  # given to noise-free neurons


@dataclass(frozen=True)
class PoissonSignal:
    """Neurons whose mean count runs from `baseline` to `baseline + modulation`, if `tuned`."""

    baseline: float
    modulation: float
    tuned: float  # their share

    def record(self, curves: Array, repeats: float, rng: np.random.Generator) -> Array:
        """Samples x neurons with these curves, where a sample sums `repeats` trials."""
        neurons = curves.shape[1]
        is_tuned = rng.permutation(neurons) < self.tuned * neurons
        rise = (curves - curves.min(axis=0)) / np.ptp(curves, axis=0)
        return rng.poisson(repeats * (self.baseline + self.modulation * is_tuned * rise))

    def describe(self) -> str:
        """The assumption, in words."""
        return (
            f"Poisson neurons, {self.tuned:.0%} of them tuned, whose mean count runs from "
            f"{self.baseline:g} to {self.baseline + self.modulation:g} spikes a trial"
        )


@dataclass(frozen=True, eq=False)
class PilotSignal:
    """Neurons with the signal of a pilot recording's."""

    signals: Array  # the variance of each neuron's tuning over that of its noise
    used: int

    def record(self, curves: Array, repeats: float, rng: np.random.Generator) -> Array:
        """Samples x neurons with these curves, where a sample sums `repeats` trials."""
        signals = rng.permutation(np.resize(rng.permutation(self.signals), curves.shape[1]))
        gains = np.sqrt(repeats * signals / curves.var(axis=0))
        return rng.normal(gains * curves)

    def describe(self) -> str:
        """The assumption, in words."""
        return (
            f"neurons with the signal and noise of the pilot's {len(self.signals):,}, of which "
            f"{self.used:,} were detectably tuned"
        )


AssumedSignal = PoissonSignal | PilotSignal


def signals(tuning: Tuning, design: Design) -> Array:
    """The variance of each neuron's tuning over that of its noise."""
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


def choose_signal(
    pilot: Any, baseline: float | None, modulation: float | None, tuned: float | None
) -> AssumedSignal:
    """The signal that these arguments of `predict` describe."""
    if pilot is None:
        return PoissonSignal(
            _number("baseline", baseline, BASELINE, MAX_SPIKES),
            _number("modulation", modulation, MODULATION, MAX_SPIKES),
            _number("tuned", tuned, TUNED_SHARE, 1),
        )
    if (baseline, modulation, tuned) != (None, None, None):
        raise InputError("`pilot` sets the signal, so leave out `baseline`, `modulation`, `tuned`.")
    status, signals = _pilot_neurons(pilot)
    if not (used := int((status == TUNED).sum())):
        raise InputError(
            f"None of the pilot's {len(status):,} neurons is detectably tuned, so it says nothing "
            "of the signal. Record a larger pilot, or assume a signal with `baseline` and "
            "`modulation`."
        )
    return PilotSignal(np.sort(np.maximum(np.nan_to_num(signals), 0)), used)


def _pilot_neurons(pilot: Any) -> tuple[Array, Array]:
    """Each neuron's status and signal, from a result of `measure` or the files that it wrote."""
    if hasattr(pilot, "neuron_table"):
        pilot = pilot.neuron_table()
    elif isinstance(pilot, str | PathLike) and Path(pilot).is_dir():
        pilot = Path(pilot) / "neurons.csv"
    advice = (
        "`pilot` needs a measurement of the pilot recording: the folder that was written with "
        "`out`, or its neurons.csv."
    )
    if not isinstance(pilot, str | PathLike | pd.DataFrame):
        raise InputError(advice)
    try:
        table = as_table(pilot, ["status", "signal"])
        return table.text("status").to_numpy(), table.parse([table.find("signal")])[0][:, 0]
    except InputError as error:
        raise InputError(f"{advice} {error}") from None


def _number(name: str, given: float | None, default: float, most: float) -> float:
    if given is None:
        return default
    if not (isinstance(given, Real) and 0 < given <= most):
        raise InputError(f"`{name}` needs a number above 0 and up to {most:,}, and has {given!r}.")
    return float(given)
