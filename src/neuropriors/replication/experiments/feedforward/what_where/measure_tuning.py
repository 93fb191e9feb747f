"""Single neurons against a bias-free ReLU: on the full grid and after the deepest cut."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from neuropriors.arrays import Array, Arrays
from neuropriors.errors import InputError
from neuropriors.metrics.modularity import active_neurons
from neuropriors.replication.core.runs import Run
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.feedforward.relu_fit import relu_fit
from neuropriors.replication.experiments.feedforward.what_where import Measure
from neuropriors.replication.experiments.feedforward.what_where.maps import map_rows
from neuropriors.theory.relu import optimal_tuning

SOURCES = np.array(["what", "where"])


def tuning(settings: Measure, data: Arrays, runs: Sequence[Run]) -> Tables:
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


def minibatch_tuning(settings: Measure, data: Arrays, runs: Sequence[Run]) -> Tables:
    return {f"minibatch_{name}": table for name, table in tuning(settings, data, runs).items()}


def responding(runs: Sequence[Run]) -> list[Run]:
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
