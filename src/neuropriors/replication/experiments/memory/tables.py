"""The columns that the solver's experiments have in common."""

from dataclasses import fields
from typing import Any

import numpy as np

from neuropriors.arrays import Array
from neuropriors.metrics.difference_scheme import difference_scheme
from neuropriors.metrics.subspaces import size_ratio, subspace_correlation
from neuropriors.replication.core.runs import Run
from neuropriors.replication.experiments.memory.settings import Tolerances
from neuropriors.replication.experiments.memory.solver.network import Network


def network_of(run: Run) -> Network:
    """A run's network. That of a failed run is silent, so its measures are NaN or 0."""
    weights = [run.arrays[field.name] for field in fields(Network)]
    return Network(*(np.zeros_like(array) if run.failed else array for array in weights))


def run_key(run: Run) -> dict[str, Any]:
    """What identifies a run in a table with many rows a run."""
    return {"condition": run.condition, "seed": run.seed}


def convergence(run: Run, tolerances: Tolerances) -> dict[str, Any]:
    """A run's labels, energy and errors, and whether it met every tolerance."""
    scalars = {name: value.item() for name, value in run.arrays.items() if value.ndim == 0}
    solved = not run.failed and all(scalars[name] <= limit for name, limit in tolerances)
    return run_key(run) | scalars | {"neurons": len(run.arrays["readout"]), "solved": solved}


def alignment(delay: Array, pairs: Array) -> dict[str, float]:
    """How two memories' subspaces lie, from the delay activity (pairs x neurons)."""
    encodings = difference_scheme(delay, pairs)
    return {"correlation": subspace_correlation(*encodings), "size_ratio": size_ratio(*encodings)}
