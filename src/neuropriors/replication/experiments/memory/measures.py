"""What the solver's experiments measure in common."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.metrics.difference_scheme import difference_scheme
from neuropriors.metrics.modularity import ROUNDING, Modularity, active_neurons
from neuropriors.metrics.subspaces import size_ratio, subspace_correlation
from neuropriors.replication.core.runs import Run
from neuropriors.replication.experiments.memory import Tolerances
from neuropriors.replication.experiments.memory.network import Network

TUNED = 0.1  # the share of a neuron's variance that an effect must explain to count


def network_of(run: Run) -> Network:
    return Network(*(run.arrays[field.name] for field in fields(Network)))


def runs_table(
    runs: Sequence[Run], tolerances: Tolerances, measure: Callable[[Run], Mapping[str, Any]]
) -> pd.DataFrame:
    """A row a run: its labels, energy and errors and, unless it failed, what `measure` finds."""
    rows = []
    for run in runs:
        scalars = {name: value.item() for name, value in run.arrays.items() if value.ndim == 0}
        met = {name: not run.failed and scalars[name] <= limit for name, limit in tolerances}
        outcome = {
            "neurons": len(run.arrays["readout"]),
            "failed": run.failed,
            "solved": met["fit_error"] and met["negativity"],
            "converged": met["drift"],
        }
        row = {"condition": run.condition, "seed": run.seed, **scalars, **run.labels, **outcome}
        rows.append(row if run.failed else {**row, **measure(run)})
    return pd.DataFrame(rows)


def stacked(
    runs: Sequence[Run], measure: Callable[[Run], pd.DataFrame], *labels: str
) -> pd.DataFrame:
    """What `measure` finds in each run that did not fail, beside the run's name and `labels`."""
    frames = [
        measure(run)
        .assign(condition=run.condition, seed=run.seed)
        .assign(**{name: run.arrays[name].item() for name in labels})
        for run in runs
        if not run.failed
    ]
    return pd.concat(frames) if frames else pd.DataFrame()


def alignment(delay: Array, pairs: Array) -> dict[str, float]:
    """How two memories' subspaces lie, from the delay activity (pairs x neurons)."""
    encodings = difference_scheme(delay, pairs)
    return {"correlation": subspace_correlation(*encodings), "size_ratio": size_ratio(*encodings)}


def explained(activity: Array, factors: Array, weights: Array) -> Array:
    """Each neuron's R^2 on a sum of one term a factor; 0 for a constant neuron.

    `activity` is samples x neurons, and `factors` is samples x factors, of levels 0, 1, ...

    >>> cells = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    >>> explained(np.array([[0], [0], [0], [1]]), cells, np.ones(4)).round(3)
    array([0.667])
    """
    root = np.sqrt(weights)[:, None]
    shifted = activity - activity[0]
    centred = root * (shifted - np.average(shifted, axis=0, weights=weights))
    design = root * np.hstack([np.eye(factor.max() + 1)[factor] for factor in factors.T])
    fitted = design @ np.linalg.lstsq(design, centred)[0]
    variance = (centred**2).sum(axis=0)
    return (fitted**2).sum(axis=0) / np.where(variance > 0, variance, 1)


def uniquely_explained(activity: Array, factors: Array, weights: Array) -> Array:
    """Factors x neurons: the share of variance that each factor explains beyond the others.

    A neuron gets no credit for a factor that is merely correlated with its own.
    """
    others = [np.delete(factors, index, axis=1) for index in range(factors.shape[1])]
    without = np.array([explained(activity, rest, weights) for rest in others])
    return np.maximum(explained(activity, factors, weights) - without, 0)


def conditional_modularity(
    activity: Array, factors: Array, weights: Array, names: tuple[str, ...]
) -> Modularity:
    """Linear CInfoM on the factors' one-hot codes, truly conditioned."""
    matrix = uniquely_explained(activity, factors, weights)
    matrix[matrix < ROUNDING] = 0
    neurons = tuple(map(str, range(activity.shape[1])))
    return Modularity(matrix, active_neurons(activity), names, neurons)
