"""How strongly neurons are tuned: in a recording, and in a planned experiment."""

from collections.abc import Callable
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

MAX_SPIKES = 10_000
GREATEST_SIGNAL = 1e4  # given to noise-free neurons

# Samples x neurons of activity, from their noise-free curves and the trials that a sample sums.
Simulator = Callable[[Array, float, np.random.Generator], Array]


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


def poisson_neurons(
    baseline: float = 2, modulation: float = 2, tuned: float = 1
) -> tuple[Simulator, str]:
    """Neurons whose mean count rises by `modulation`, if `tuned`; and that in words."""
    _check("baseline", baseline, MAX_SPIKES)
    _check("modulation", modulation, MAX_SPIKES)
    _check("tuned", tuned, 1)

    def simulate(curves: Array, repeats: float, rng: np.random.Generator) -> Array:
        is_tuned = rng.random(curves.shape[1]) < tuned
        rise = (curves - curves.min(axis=0)) / np.ptp(curves, axis=0)
        return rng.poisson(repeats * (baseline + modulation * is_tuned * rise))

    return simulate, (
        f"Poisson neurons, {tuned:.0%} of them tuned, whose mean count runs from "
        f"{baseline:g} to {baseline + modulation:g} spikes a trial"
    )


def neurons_like(pilot: Any) -> tuple[Simulator, str]:
    """Neurons with the signal of a pilot recording's; and that in words."""
    status, ratios = _pilot_neurons(pilot)
    if not (used := (status == TUNED).sum()):
        raise InputError(
            f"None of the pilot's {len(status):,} neurons is detectably tuned, so it says nothing "
            "of the signal. Record a larger pilot, or assume a signal with `baseline` and "
            "`modulation`."
        )
    ratios = np.sort(np.maximum(np.nan_to_num(ratios), 0))

    def simulate(curves: Array, repeats: float, rng: np.random.Generator) -> Array:
        gains = np.sqrt(repeats * rng.choice(ratios, curves.shape[1]) / curves.var(axis=0))
        return rng.normal(gains * curves)

    return simulate, (
        f"neurons with the signal and noise of the pilot's {len(ratios):,}, of which "
        f"{used:,} were detectably tuned"
    )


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


def _check(name: str, given: float, most: float) -> None:
    if not (isinstance(given, Real) and 0 < given <= most):
        raise InputError(f"`{name}` needs a number above 0 and up to {most:,}, and has {given!r}.")
