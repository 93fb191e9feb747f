"""The geometry of the delay activity, in the networks and in any recordings."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from neuropriors.arrays import Array, Arrays
from neuropriors.metrics.difference_scheme import difference_scheme
from neuropriors.metrics.modularity import active_neurons
from neuropriors.metrics.subspaces import principal_angles
from neuropriors.replication.core.runs import Run
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.memory.explained import uniquely_explained
from neuropriors.replication.experiments.memory.findings import TUNED
from neuropriors.replication.experiments.memory.recorded import NOT_RECORDED, recorded_alignment
from neuropriors.replication.experiments.memory.recordings import Layout, read_recordings
from neuropriors.replication.experiments.memory.sequence_memory.conditions import Condition
from neuropriors.replication.experiments.memory.settings import Tolerances
from neuropriors.replication.experiments.memory.tables import (
    alignment,
    convergence,
    network_of,
    run_key,
)
from neuropriors.replication.experiments.memory.tasks import SEQUENCE_DELAY, shown_pairs
from neuropriors.replication.experiments.shared.item_codes import LOCATIONS

LAYOUT = Layout(("first", "second"), LOCATIONS, repeats=False, least_trials=2)
TUNING = ["neuron", "first_tuning", "second_tuning", "first_share", "second_share", "active"]


def sweep(settings: Tolerances, data: Arrays, runs: Sequence[Run]) -> Tables:
    shown = [run for run in runs if run.arrays["reference"]]
    neurons = [tuning(*delay(run)).assign(**describe(run)) for run in shown]
    points = [projections(*delay(run)[:2]).assign(**describe(run)) for run in shown]
    return {
        "runs": summary(settings, runs),
        "tuning": pd.concat(neurons),
        "projections": pd.concat(points),
    }


def cross_tuning(settings: Tolerances, data: Arrays, runs: Sequence[Run]) -> Tables:
    """Over active neurons, the amplitude of tuning to the weaker memory over the stronger's."""
    rows = []
    for run in runs:
        amplitudes = tuning(*delay(run)).query("active")[["first_tuning", "second_tuning"]]
        ratios = amplitudes.min(axis=1) / amplitudes.max(axis=1)
        crossed = {"cross_tuning": ratios.mean(), "most_cross_tuning": ratios.max()}
        rows.append(run_key(run) | crossed)
    return {"cross_tuning": pd.DataFrame(rows)}


def authors(settings: Tolerances, data: Arrays, runs: Sequence[Run]) -> Tables:
    table = summary(settings, runs)
    least = table[table.method == "solver"].groupby(["code", "sampling"]).energy.min()
    table = table.join(least.rename("least"), on=["code", "sampling"])
    return {"authors_loss": table.assign(excess=table.energy / table.pop("least") - 1)}


def recordings(
    settings: Tolerances, data: Arrays, runs: Sequence[Run], files: Sequence[Path]
) -> Tables:
    if not files:
        return {"recorded": NOT_RECORDED, "recorded_tuning": pd.DataFrame(columns=TUNING)}
    found = read_recordings(files, LAYOUT)
    neurons = tuning(found.means[:, 0], found.pairs, np.ones(len(found.pairs)))
    return {
        "recorded": recorded_alignment(found),
        "recorded_tuning": neurons.assign(neuron=found.neurons),
    }


def describe(run: Run) -> dict[str, str]:
    return run_key(run) | {name: run.arrays[name].item() for name in ("code", "sampling")}


def delay(run: Run) -> tuple[Array, Array, Array]:
    """The delay activity (pairs x neurons), the pairs and their shares."""
    condition = Condition(run.arrays["code"].item(), run.arrays["sampling"].item())
    activity = network_of(run).activity(condition.trials)[:, SEQUENCE_DELAY]
    return activity, *shown_pairs(condition.probabilities)


def summary(settings: Tolerances, runs: Sequence[Run]) -> pd.DataFrame:
    rows = []
    for run in runs:
        activity, pairs, shares = delay(run)
        neurons = tuning(activity, pairs, shares).query("active")
        mixed = ((neurons.first_share > TUNED) & (neurons.second_share > TUNED)).mean()
        angles = np.nan if run.failed else principal_angles(*difference_scheme(activity, pairs))
        geometry = {"mean_angle_deg": np.mean(angles), "mixed_share": mixed}
        rows.append(convergence(run, settings) | alignment(activity, pairs) | geometry)
    return pd.DataFrame(rows)


def tuning(activity: Array, pairs: Array, shares: Array) -> pd.DataFrame:
    """Each neuron's spread over the items in each place, and the variance that each explains."""
    spreads = np.std(difference_scheme(activity, pairs), axis=1)
    explained = uniquely_explained(activity, pairs, shares)
    columns = range(activity.shape[1]), *spreads, *explained, active_neurons(activity)
    return pd.DataFrame(dict(zip(TUNING, columns, strict=True)))


def projections(activity: Array, pairs: Array) -> pd.DataFrame:
    """Each memory's items, on the first two principal components of each memory's subspace."""
    encodings = np.array(difference_scheme(activity, pairs))
    planes = np.linalg.svd(encodings, full_matrices=False).Vh[:, :2]
    points = np.einsum("min,scn->smic", encodings, planes)
    places = ["first", "second"]
    levels = {"subspace": places, "memory": places, "item": range(1, LOCATIONS + 1)}
    index = pd.MultiIndex.from_product(list(levels.values()), names=list(levels))
    return pd.DataFrame(points.reshape(-1, 2), index, ["x", "y"]).reset_index()
