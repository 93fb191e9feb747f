"""Single neurons: how well a bias-free ReLU describes them, and their maps in each variant."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import helmert
from scipy.stats import ortho_group

from neuropriors.arrays import Array, Arrays
from neuropriors.errors import InputError
from neuropriors.metrics.linear_cinfom import linear_cinfom
from neuropriors.metrics.modularity import Modularity, active_neurons
from neuropriors.replication.core.runs import Run, generator
from neuropriors.replication.core.tables import Tables, mark_solved, table_of
from neuropriors.replication.experiments.feedforward.relu_fit import relu_fit
from neuropriors.replication.experiments.feedforward.what_where import Measure
from neuropriors.replication.experiments.shared.what_where_task import LEVELS, WHAT, WHERE
from neuropriors.theory.relu import optimal_tuning

SOURCES = np.array(["what", "where"])
ROTATIONS = 50


def tuning(data: Arrays, runs: list[Run]) -> Tables:
    """The neurons on the full grid, and after the deepest cut."""
    seen = dict(zip(data["condition"].tolist(), data["counts"] > 0, strict=True))
    corners = data["condition"][data["manipulation"] == "corner"].tolist()
    deepest = min(corners, key=lambda condition: seen[condition].sum())
    neurons, maps = [], []
    for condition, choose in {"independent-0": half_planes, deepest: most_mixed}.items():
        trained = responding([run for run in runs if run.condition == condition])
        fits = [describe(run, data["sources"], seen[condition]) for run in trained]
        neurons += fits
        maps.append(examples(trained[0], choose(fits[0]), data["sources"], seen[condition]))
    return {"neurons": pd.concat(neurons), "neuron_maps": pd.concat(maps)}


def minibatch_tuning(data: Arrays, runs: list[Run]) -> Tables:
    return {f"minibatch_{name}": table for name, table in tuning(data, runs).items()}


def responding(runs: list[Run]) -> list[Run]:
    """Those of one condition's runs that have a neuron to describe."""
    kept = [run for run in runs if not run.failed and active_neurons(run.arrays["activity"]).any()]
    if not kept:
        raise InputError(
            f"Every what-where network of {runs[0].condition} diverged or fell silent, so there is "
            "no tuning to describe. Lower the learning rate or the energy cost."
        )
    return kept


def describe(run: Run, sources: Array, seen: Array) -> pd.DataFrame:
    """A row for each active neuron. A fit is a share of its variance on the training stimuli."""
    (active,) = active_neurons(run.arrays["activity"][seen]).nonzero()
    activity, sources = run.arrays["activity"][seen][:, active], sources[seen]
    half, slopes = relu_fit(activity, sources), linear_component(activity, sources)
    missed = (activity - least_energy_tuning(activity, sources)) ** 2
    return pd.DataFrame(
        {
            "condition": run.condition,
            "manipulation": run.labels.get("manipulation", "independent"),
            "seed": run.seed,
            "neuron": active,
            "mean_square": (activity**2).mean(axis=0),
            "what_slope": slopes[0],
            "where_slope": slopes[1],
            "half": np.where(half.sign > 0, "high ", "low ") + SOURCES[half.source],
            "half_plane_fit": half.explained,
            "theory_fit": 1 - missed.mean(axis=0) / activity.var(axis=0),
        }
    )


def linear_component(activity: Array, sources: Array) -> Array:
    """Each neuron's regression on the sources: sources x neurons."""
    return np.linalg.lstsq(sources - sources.mean(axis=0), activity)[0]


def least_energy_tuning(activity: Array, sources: Array) -> Array:
    """For each neuron, the cheapest nonnegative tuning with its linear component (Eq. 103)."""
    slopes = linear_component(activity, sources)
    return np.column_stack([optimal_tuning(sources, slope) for slope in slopes.T])


def half_planes(neurons: pd.DataFrame) -> Array:
    """For each half of each source, the most active of the neurons that it describes best."""
    return neurons.neuron[neurons.groupby("half").mean_square.idxmax()].to_numpy()


def most_mixed(neurons: pd.DataFrame) -> Array:
    """For each corner of the grid, the neuron that points most nearly at it."""
    what, where = neurons.what_slope, neurons.where_slope
    mixing = (what * where).abs() / (what**2 + where**2)
    return neurons.neuron[mixing.groupby([what > 0, where > 0]).idxmax()].to_numpy()


def examples(run: Run, neurons: Array, sources: Array, seen: Array) -> pd.DataFrame:
    """The maps of some neurons. A stimulus that training left out has no tuning."""
    activity = run.arrays["activity"][seen][:, neurons]
    tunings = np.full((2, len(neurons), len(seen)), np.nan)
    tunings[..., seen] = activity.T, least_energy_tuning(activity, sources[seen]).T
    weights = run.arrays["w_in"][neurons]
    return map_rows(run, neurons, weights=weights, tuning=tunings[0], theory=tunings[1])


def variants(settings: Measure, data: Arrays, runs: list[Run]) -> Tables:
    """Also what the claims are held against: rotated neurons, and ReLUs that need not be ramps."""
    sources, seen = data["sources"], np.ones(LEVELS**2, bool)
    table = table_of(runs, lambda run: score(run, sources))
    firsts = {run.condition: run for run in reversed(runs) if not run.failed}
    one_hot = [run for run in runs if run.labels == {"variant": "one-hot", "constrained": True}]
    return {
        "variants": mark_solved(table.drop(columns="rotated_score"), settings.solved_below),
        "variant_maps": pd.concat(maps(run) for run in reversed(firsts.values())),
        "rotations": table[["condition", "seed", "rotated_score"]],
        "one_hot_neurons": pd.concat(describe(run, sources, seen) for run in responding(one_hot)),
    }


def score(run: Run, sources: Array) -> dict[str, Any]:
    """`conditional_score` reads the sources as the outputs do: as numbers or as categories."""
    return {
        "error": float(run.arrays["error"]),
        "conditional_score": as_read_out(run, run.arrays["activity"], sources),
        "categorical_score": categorical(run.arrays["activity"]).score,
        "rotated_score": rotated_score(run, sources),
    }


def as_read_out(run: Run, activity: Array, sources: Array) -> float:
    """The conditional score, with the sources as the run's outputs have them."""
    if run.labels["variant"] == "two-outputs":
        return linear_cinfom(activity, sources, conditional=True).score
    return categorical(activity).score


def rotated_score(run: Run, sources: Array) -> float:
    """The score by chance: its mean over random rotations of the run's neurons."""
    activity, rng = run.arrays["activity"], generator(f"{run.condition}/rotations", run.seed)
    rotations = (ortho_group.rvs(activity.shape[1], random_state=rng) for _ in range(ROTATIONS))
    return float(np.mean([as_read_out(run, activity @ turn, sources) for turn in rotations]))


def categorical(activity: Array) -> Modularity:
    """The share of each neuron's variance on the full grid that each source's levels explain.

    A source is eight orthogonal contrasts between its levels, whose shares add up.
    """
    contrasts = np.hstack([helmert(LEVELS).T[s.ravel()] for s in (WHAT, WHERE)])
    each = linear_cinfom(activity, contrasts, conditional=True)
    matrix = each.matrix.reshape(2, LEVELS - 1, -1).sum(axis=1)
    return replace(each, matrix=matrix, sources=("what", "where"))


def maps(run: Run) -> pd.DataFrame:
    """Every neuron: those that prefer what, then those that prefer where, then the inactive."""
    activity = run.arrays["activity"]
    found = categorical(activity)
    order = np.lexsort([found.matrix[1] - found.matrix[0], ~found.active])
    return map_rows(run, order, weights=run.arrays["w_in"][order], tuning=activity.T[order])


def map_rows(run: Run, neurons: Array, **kinds: Array) -> pd.DataFrame:
    """A row for each cell of each kind of 9 x 9 map; a kind's values are `neurons` x 81.

    `place` is a neuron's position in `neurons`, which is the order in which it is drawn.
    """
    shape = len(kinds), len(neurons), LEVELS, LEVELS
    kind, place, row, column = np.indices(shape).reshape(4, -1)
    return pd.DataFrame(
        {
            "condition": run.condition,
            "seed": run.seed,
            "neuron": neurons[place],
            "place": place,
            "kind": np.array(list(kinds))[kind],
            "row": row,
            "column": column,
            "value": np.ravel(list(kinds.values())),
        }
    )
