"""Where each way of training ends: in energy, and in modularity."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.core.runs import Run
from neuropriors.replication.core.tables import Tables, mark_solved
from neuropriors.replication.experiments.feedforward.what_where import Measure
from neuropriors.replication.experiments.feedforward.what_where.measure import (
    modularity,
    names_every_stimulus,
)
from neuropriors.replication.experiments.shared.what_where_task import LEVELS

OUTPUTS = 2


def recipes(settings: Measure, data: Arrays, runs: Sequence[Run]) -> Tables:
    table = pd.DataFrame(outcome(run, data["sources"]) for run in runs)
    return {"recipes": mark_solved(table, settings.solved_below)}


def minibatch_recipes(settings: Measure, data: Arrays, runs: Sequence[Run]) -> Tables:
    """These runs differ in their cost, so each is held against the best modular loss at its own."""
    sources, best, rows = data["sources"], {}, []
    for run in runs:
        probability, cost = run.arrays["probability"], run.labels["energy_cost"]
        if (key := (run.labels["grid"], cost)) not in best:
            best[key] = modular_loss(sources[probability > 0], len(run.arrays["w_in"]), cost)
        row = outcome(run, sources)
        row |= {"loss": row["error"] + cost * row["energy"], "modular_loss": best[key]}
        rows.append(row | {"solved": names_every_stimulus(run, sources)})
    return {"minibatch_recipes": pd.DataFrame(rows)}


def outcome(run: Run, sources: Array) -> dict[str, Any]:
    probability, neurons = run.arrays["probability"], len(run.arrays["w_in"])
    return (
        {"condition": run.condition, **run.labels, "seed": run.seed, "failed": run.failed}
        | {name: float(run.arrays[name]) for name in ("error", "energy")}
        | {"modular_energy": modular_energy(sources[probability > 0], neurons)}
        | modularity(run, sources, probability)
    )


def modular_energy(sources: Array, neurons: int) -> float:
    """The least energy of a modular network that fits these one-pixel stimuli exactly.

    A neuron with tuning a * f and readout 1 / a costs a norm of f at its best a, so merging
    neurons that have one readout sign never costs more. That leaves ReLU(s) + c(s) and
    ReLU(-s) + c(s) for a source s that is symmetric about 0: a convex problem in c >= 0.
    """

    def energy(overlap: Array, source: Array) -> float:
        pair = np.maximum([source, -source], 0) + overlap[(source - source.min()).astype(int)]
        return pair_energy(pair, neurons)

    start, bounds = np.zeros(LEVELS), [(0, None)] * LEVELS
    return sum(minimize(energy, start, (source,), bounds=bounds).fun for source in sources.T)


def modular_loss(sources: Array, neurons: int, cost: float) -> float:
    """The least error + cost x energy of a modular network: convex, in each pair's tuning."""

    def loss_over_cost(tuning: Array, source: Array) -> float:
        pair = tuning.reshape(2, LEVELS)[:, (source - source.min()).astype(int)]
        return np.var(pair[0] - pair[1] - source) / cost + pair_energy(pair, neurons)

    levels = np.unique(sources)
    start, bounds = np.maximum([levels, -levels], 0).ravel(), [(0, None)] * 2 * LEVELS
    fits = [
        minimize(loss_over_cost, start, (source,), jac="3-point", bounds=bounds, tol=1e-14)
        for source in sources.T
    ]
    return cost * sum(fit.fun for fit in fits)


def pair_energy(pair: Array, neurons: int) -> float:
    """The least energy of two neurons that add `pair` (2 x stimuli) to an output."""
    readout, used_pixels = 1 / (neurons * OUTPUTS), pair.shape[1] / LEVELS**2
    # The bias is free, so a neuron's input weights are its tuning less the mean.
    drive = ((pair**2).mean(axis=1) + used_pixels * pair.var(axis=1)) / neurons
    return 2 * np.sqrt(drive * readout).sum()
