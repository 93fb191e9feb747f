"""What the solver's experiments measure in common."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields, replace

import numpy as np

from neuropriors.arrays import Array
from neuropriors.metrics.modularity import ROUNDING, Modularity, active_neurons
from neuropriors.metrics.subspaces import size_ratio, subspace_correlation
from neuropriors.replication.core.runs import Run
from neuropriors.replication.core.tables import Rows, Tables, tabulate
from neuropriors.replication.experiments.memory import Tolerances
from neuropriors.replication.experiments.memory.network import Network

TUNED = 0.1  # the share of a neuron's variance that an effect must explain to count
OUTCOME = "energy", "fit_error", "negativity", "drift"


def network_of(run: Run) -> Network:
    return Network(*(run.arrays[field.name] for field in fields(Network)))


def labelled(run: Run) -> Run:
    """The run with its labels, which released models hold only among their arrays."""
    scalars = {name: value.item() for name, value in run.arrays.items() if value.ndim == 0}
    return replace(run, labels={k: v for k, v in scalars.items() if k not in OUTCOME} | run.labels)


def measured(
    runs: Iterable[Run], tolerances: Tolerances, measure: Callable[[Run], Mapping[str, Rows]]
) -> Tables:
    """`tabulate`, with each run's energy and errors added to its row in the table `runs`."""

    def with_outcome(run: Run) -> Mapping[str, Rows]:
        tables, outcome = measure(run), {name: run.arrays[name].item() for name in OUTCOME}
        met = {name: outcome[name] <= limit for name, limit in tolerances}
        outcome["neurons"] = len(run.arrays["readout"])
        outcome["solved"] = met["fit_error"] and met["negativity"]
        outcome["converged"] = met["drift"]
        return {**tables, "runs": {**outcome, **tables["runs"]}}

    return tabulate(map(labelled, runs), with_outcome)


def alignment(first: Array, second: Array) -> dict[str, float]:
    """How two memories' subspaces lie. Each is items x neurons."""
    correlation = subspace_correlation(first, second)
    return {"correlation": correlation, "size_ratio": size_ratio(first, second)}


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
