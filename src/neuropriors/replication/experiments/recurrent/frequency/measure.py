"""How each network shares its neurons between the two frequencies, and what the theory expects."""

from fractions import Fraction
from math import isclose
from typing import Any

import numpy as np
import pandas as pd

from neuropriors.arrays import Array, Arrays
from neuropriors.metrics.modularity import active_neurons, selectivity
from neuropriors.replication.core.runs import Run
from neuropriors.replication.core.tables import Tables, tabulate
from neuropriors.replication.experiments.recurrent import pooled_selectivity
from neuropriors.replication.experiments.recurrent.frequency import KINDS, Measure
from neuropriors.theory.frequencies import frequency_ratio

# Quoted: read by eye from the authors' figure, in the order of KINDS.
AUTHORS = {"linear": (0.90, 0.92, 0.32), "relu": (0.79, 0.83, 0.35)}


def pairs(data: Arrays) -> Tables:
    authors = [
        {"network": network, "kind": kind, "pooled_score": score}
        for network, values in AUTHORS.items()
        for kind, score in zip(KINDS, values, strict=True)
    ]
    return {"pairs": describe_pairs(data), "authors": pd.DataFrame(authors)}


def describe_pairs(data: Arrays) -> pd.DataFrame:
    table = pd.DataFrame({"pair": data["pair"], "kind": data["kind"]})
    table[["omega_1", "omega_2"]] = data["frequencies"]
    ratios = [exact_ratio(*pair) for pair in data["frequencies"]]
    return table.assign(example=data["example"], ratio=ratios)


def exact_ratio(first: float, second: float) -> float:
    """The theory's ratio, above 1 if mixing saves energy. An irrational pair fills its square."""
    fraction = Fraction(first / second).limit_denominator(1000)
    if not isclose(fraction, first / second, rel_tol=1e-12):
        return 1.0
    return frequency_ratio(fraction.numerator, fraction.denominator)


def scores(settings: Measure, data: Arrays, runs: list[Run]) -> Tables:
    tables = tabulate(runs, lambda run: measure(settings, data, run))
    return {**tables, "scores": tables["scores"].merge(describe_pairs(data), how="left")}


def measure(settings: Measure, data: Arrays, run: Run) -> dict[str, Any]:
    row, time = data["pair"].tolist().index(run.labels["pair"]), data["time"]
    targets, omegas = data["targets"][row], data["frequencies"][row]
    activity = run.arrays["activity"].astype(float)
    neurons = tuning(activity, time, omegas, settings.window)
    mse = np.mean((run.arrays["outputs"] - targets) ** 2)
    ceiling = modularity(tuning(targets, time, omegas, settings.window))["score"]
    found = {"mse": mse, "solved": mse < settings.solved_below} | modularity(neurons)
    mixed = activity[:, neurons.selectivity.where(neurons.active).fillna(np.inf).argmin()]
    omega, amplitude = spectrum(mixed, time)
    return {
        "scores": found | {"active_neurons": neurons.active.sum(), "ceiling": ceiling},
        "neurons": neurons,
        "traces": pd.DataFrame({"time": time, "activity": mixed}),
        "spectra": pd.DataFrame({"omega": omega, "amplitude": amplitude}),
    }


def spectrum(activity: Array, time: Array) -> tuple[Array, Array]:
    """Angular frequencies, and the amplitude at each of `activity` (time first) less its mean."""
    omega = 2 * np.pi * np.fft.rfftfreq(len(time), time[1] - time[0])
    return omega, 2 * abs(np.fft.rfft(activity - activity.mean(axis=0), axis=0)) / len(time)


def tuning(activity: Array, time: Array, omegas: Array, window: float) -> pd.DataFrame:
    """Each neuron's amplitude within `window` of each frequency, and its share of all (Eq. 116)."""
    omega, amplitudes = spectrum(activity, time)
    near = (abs(omega - omegas[:, None]) <= window) @ amplitudes
    with np.errstate(invalid="ignore"):  # a constant neuron has no spectrum
        shares, selective = np.nan_to_num(near / amplitudes.sum(axis=0)), selectivity(near)
    return pd.DataFrame(
        {
            "neuron": np.arange(activity.shape[1]),
            "active": active_neurons(activity),
            "amplitude_1": near[0],
            "amplitude_2": near[1],
            "share_1": shares[0],
            "share_2": shares[1],
            "selectivity": selective,
        }
    )


def modularity(neurons: pd.DataFrame) -> dict[str, float]:
    """Eq. 108 over the active neurons, and the authors' ratio of sums over all of them."""
    terms = neurons.selectivity[neurons.active].dropna()
    return {
        "score": terms.mean() if len(terms) else 0.0,
        "pooled_score": pooled_selectivity(neurons[["share_1", "share_2"]].to_numpy().T),
    }
