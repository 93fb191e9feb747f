"""Where each way of training ends: in energy, and in modularity."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.core.runs import Run
from neuropriors.replication.core.tables import Tables, mark_solved
from neuropriors.replication.feedforward.what_where.measure import modularity
from neuropriors.replication.feedforward.what_where.settings import Measure
from neuropriors.replication.what_where_task import LEVELS


def recipes(settings: Measure, data: Arrays, runs: Sequence[Run]) -> Tables:
    rows = []
    for run in runs:
        probability, neurons = run.arrays["probability"], len(run.arrays["w_in"])
        rows.append(
            {"condition": run.condition, **run.labels, "seed": run.seed, "failed": run.failed}
            | {name: float(run.arrays[name]) for name in ("error", "energy")}
            | {"modular_energy": modular_energy(data["sources"][probability > 0], neurons)}
            | modularity(run, data["sources"], probability)
        )
    table = pd.DataFrame(rows)
    return {"recipes": mark_solved(table, settings.solved_below)}


def modular_energy(sources: Array, neurons: int) -> float:
    """The least energy of a modular network that fits these one-pixel stimuli exactly.

    A neuron with tuning a * f and readout 1 / a costs a norm of f at its best a, so merging
    neurons that have one readout sign never costs more. That leaves ReLU(s) + c(s) and
    ReLU(-s) + c(s) for a source s that is symmetric about 0: a convex problem in c >= 0.
    """
    readout = 1 / (neurons * sources.shape[1])
    used_pixels = len(sources) / LEVELS**2

    def energy(overlap: Array, source: Array) -> float:
        pair = np.maximum([source, -source], 0) + overlap[(source - source.min()).astype(int)]
        # The bias is free, so a neuron's input weights are its tuning less the mean.
        drive = ((pair**2).mean(axis=1) + used_pixels * pair.var(axis=1)) / neurons
        return 2 * np.sqrt(drive * readout).sum()

    start, bounds = np.zeros(LEVELS), [(0, None)] * LEVELS
    return sum(minimize(energy, start, (source,), bounds=bounds).fun for source in sources.T)
