"""The geometry of the delay activity, in the networks and in any recordings."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.errors import InputError
from neuropriors.io.array_files import open_arrays
from neuropriors.metrics.difference_scheme import difference_scheme
from neuropriors.metrics.modularity import active_neurons
from neuropriors.metrics.subspaces import principal_angles
from neuropriors.replication.core.runs import Run
from neuropriors.replication.core.tables import Rows, Tables, table_of
from neuropriors.replication.experiments.memory import WITHOUT, Tolerances, measures, tasks
from neuropriors.replication.experiments.memory.recordings import (
    LEAST_NEURONS,
    Encodings,
    Layout,
    read_recordings,
    recorded_table,
)
from neuropriors.replication.experiments.memory.sequence_memory import MONKEYS
from neuropriors.replication.experiments.shared.item_codes import LOCATIONS, location_code

LAYOUT = Layout(("first", "second"), LOCATIONS, repeats=False)
PAIRS, SHARES = tasks.shown_pairs(LOCATIONS, WITHOUT)
TUNING = ["neuron", "first_tuning", "second_tuning", "first_share", "second_share", "active"]


def sweep(settings: Tolerances, runs: list[Run]) -> Tables:
    return measures.measured(runs, settings, geometry)


def cross_tuning(runs: list[Run]) -> Tables:
    """Over active neurons, the amplitude of tuning to the weaker memory over the stronger's."""

    def crossed(run: Run) -> pd.DataFrame:
        amplitudes = tuning(*delay(run)).query("active")[["first_tuning", "second_tuning"]]
        ratios = amplitudes.min(axis=1) / amplitudes.max(axis=1)
        return pd.DataFrame([{"cross_tuning": ratios.mean(), "most_cross_tuning": ratios.max()}])

    # The two groups' labels differ, and are in their own tables.
    return {"cross_tuning": table_of((replace(run, labels={}) for run in runs), crossed)}


def authors(settings: Tolerances, runs: list[Run]) -> Tables:
    if not runs:
        return {"authors_loss": pd.DataFrame(columns=["condition", "seed"])}
    table = sweep(settings, runs)["runs"]
    solver = table.energy.where(table.method == "solver")
    least = solver.groupby([table.code, table.sampling]).transform("min")
    return {"authors_loss": table.assign(excess=table.energy / least - 1)}


def recordings(files: list[Path]) -> Tables:
    """Of a user's single trials, and of the weights that Xie et al. deposited."""
    found = {}
    for path in (path for path in files if path.name in MONKEYS):
        if MONKEYS[path.name] in found:
            raise InputError(f"data_dir holds {path.name} twice. Remove {path} or the other.")
        found[MONKEYS[path.name]] = read_deposit(path)
    if own := [path for path in files if path.name not in MONKEYS]:
        found["recordings"] = read_recordings(own, LAYOUT).encodings()
    neurons = [
        tuning(each.activity, PAIRS, SHARES).assign(neuron=each.neurons, recording=name)
        for name, each in found.items()
    ]
    return {
        "recorded": recorded_table(found),
        "recorded_tuning": pd.concat(neurons or [pd.DataFrame(columns=[*TUNING, "recording"])]),
    }


def read_deposit(path: Path) -> Encodings:
    """One monkey's regression weights for the first two ranks. Neurons that lack any are dropped.

    `weights_pool` is neurons x weights, with the six locations of each rank in turn. Where there is
    a `weights_pool0`, it holds the same for each half of the trials in each of many random splits.
    """
    file = open_arrays(path)
    whole = file.read(file.find("weights_pool"))
    halves = file.read("weights_pool0") if "weights_pool0" in file.entries else np.empty(0)
    if whole.ndim != 2 or whole.shape[1] not in (2 * LOCATIONS, 3 * LOCATIONS):
        raise InputError(
            f"In {path}, 'weights_pool' must be neurons x 12 or 18 weights, six for each rank, but "
            f"it is {whole.shape}."
        )
    if halves.size and (halves.shape[:3] != (*whole.shape, 2) or halves.ndim > 4):
        raise InputError(
            f"In {path}, 'weights_pool0' must be {len(whole)} neurons x {whole.shape[1]} weights "
            f"x 2 halves x splits, but it is {halves.shape}."
        )
    splits = halves.size // (2 * whole.size)
    halves = halves.reshape(len(whole), whole.shape[1] // LOCATIONS, LOCATIONS, 2, splits)[:, :2]
    whole = whole.reshape(len(whole), -1, LOCATIONS)[:, :2]
    kept = np.isfinite(whole).all(axis=(1, 2)) & np.isfinite(halves).all(axis=(1, 2, 3, 4))
    if kept.sum() < LEAST_NEURONS:
        raise InputError(f"Under {LEAST_NEURONS} neurons of {path} have all their weights.")
    return Encodings(
        neurons=(np.flatnonzero(kept) + 1).astype(str),
        pairs=PAIRS,
        activity=whole[kept][:, [0, 1], PAIRS].sum(axis=2).T,
        halves=halves[kept].transpose(1, 3, 2, 4, 0) if splits else None,
    )


def delay(run: Run) -> tuple[Array, Array, Array]:
    """The delay activity (pairs x neurons), the pairs and their shares."""
    code, sampling = (run.arrays[name].item() for name in ("code", "sampling"))
    activity = measures.network_of(run).activity(tasks.sequence_task(location_code(code), sampling))
    return activity[:, tasks.SEQUENCE_DELAY], *tasks.shown_pairs(LOCATIONS, sampling)


def geometry(run: Run) -> dict[str, Rows]:
    activity, pairs, shares = delay(run)
    encodings, neurons = difference_scheme(activity, pairs), tuning(activity, pairs, shares)
    explained = neurons.loc[neurons.active, ["first_share", "second_share"]]
    row = measures.alignment(*encodings) | {
        "mean_angle_deg": principal_angles(*encodings).mean(),
        "mixed_share": (explained > measures.TUNED).all(axis=1).mean(),
    }
    if not run.labels.get("reference"):
        return {"runs": row}
    return {"runs": row, "tuning": neurons, "projections": projections(np.array(encodings))}


def tuning(activity: Array, pairs: Array, shares: Array) -> pd.DataFrame:
    """Each neuron's spread over the items in each place, and the variance that each explains."""
    spreads = np.std(difference_scheme(activity, pairs), axis=1)
    explained = measures.uniquely_explained(activity, pairs, shares)
    columns = range(activity.shape[1]), *spreads, *explained, active_neurons(activity)
    return pd.DataFrame(dict(zip(TUNING, columns, strict=True)))


def projections(encodings: Array) -> pd.DataFrame:
    """Each memory's items, on the first two principal components of each memory's subspace."""
    planes = np.linalg.svd(encodings, full_matrices=False).Vh[:, :2]
    points = np.einsum("min,scn->smic", encodings, planes)
    places = ["first", "second"]
    levels = {"subspace": places, "memory": places, "item": range(1, LOCATIONS + 1)}
    index = pd.MultiIndex.from_product(list(levels.values()), names=list(levels))
    return pd.DataFrame(points.reshape(-1, 2), index, ["x", "y"]).reset_index()
