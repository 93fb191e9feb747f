"""The variants' inputs, and their networks' modularity, weights and tuning."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import helmert
from scipy.stats import ortho_group

from neuropriors.arrays import Array, Arrays
from neuropriors.metrics.linear_cinfom import linear_cinfom
from neuropriors.metrics.modularity import Modularity
from neuropriors.replication.core.runs import Run, generator
from neuropriors.replication.core.tables import Tables, mark_solved
from neuropriors.replication.experiments.feedforward.what_where import Measure
from neuropriors.replication.experiments.feedforward.what_where.maps import map_rows
from neuropriors.replication.experiments.feedforward.what_where.measure_tuning import (
    describe,
    responding,
)
from neuropriors.replication.experiments.shared import what_where_task as task

ROTATIONS = 50


def inputs(settings: Measure, data: Arrays, runs: Sequence[Run]) -> Tables:
    """The stimuli whose what equals their where, which show every shape and every place once."""
    sets = {"one pixel": task.ONE_PIXEL_SHAPES, "letters": task.LETTER_SHAPES}
    level, row, column = np.indices((task.LEVELS,) * 3).reshape(3, -1)
    cells = {"what": level + 1, "where": level + 1, "row": row, "column": column}
    shown = (task.WHAT == task.WHERE).ravel()
    frames = [
        pd.DataFrame({"shapes": name} | cells | {"value": task.images(shapes)[shown].ravel()})
        for name, shapes in sets.items()
    ]
    return {"inputs": pd.concat(frames)}


def variants(settings: Measure, data: Arrays, runs: Sequence[Run]) -> Tables:
    table = pd.DataFrame(score(run, data["sources"]) for run in runs)
    return {
        "variants": mark_solved(table, settings.solved_below),
        "variant_maps": pd.concat(maps(run) for run in runs if run.seed == table.seed.min()),
    }


def baselines(settings: Measure, data: Arrays, runs: Sequence[Run]) -> Tables:
    """What the claims are held against: rotated neurons, and ReLUs that need not be ramps."""
    sources = data["sources"]
    rotations = pd.DataFrame(
        {"condition": run.condition, "seed": run.seed, "rotated_score": rotated_score(run, sources)}
        for run in runs
    )
    one_hot = [run for run in runs if run.labels == {"variant": "one-hot", "constrained": True}]
    seen = np.ones(len(sources), bool)
    neurons = [describe(run, sources, seen) for run in responding(one_hot)]
    return {"rotations": rotations, "one_hot_neurons": pd.concat(neurons)}


def score(run: Run, sources: Array) -> dict[str, Any]:
    """`conditional_score` reads the sources as the outputs do: as numbers or as categories."""
    row = {
        "condition": run.condition,
        **run.labels,
        "seed": run.seed,
        "failed": run.failed,
        "error": float(run.arrays["error"]),
    }
    if run.failed:
        return row | dict.fromkeys(["conditional_score", "categorical_score"], np.nan)
    return row | {
        "conditional_score": as_read_out(run, run.arrays["activity"], sources),
        "categorical_score": categorical(run.arrays["activity"]).score,
    }


def as_read_out(run: Run, activity: Array, sources: Array) -> float:
    """The conditional score, with the sources as the run's outputs have them."""
    if run.labels["variant"] == "two-outputs":
        return linear_cinfom(activity, sources, conditional=True).score
    return categorical(activity).score


def rotated_score(run: Run, sources: Array) -> float:
    """The score by chance: its mean over random rotations of the run's neurons."""
    if run.failed:
        return np.nan
    activity, rng = run.arrays["activity"], generator(f"{run.condition}/rotations", run.seed)
    rotations = (ortho_group.rvs(activity.shape[1], random_state=rng) for _ in range(ROTATIONS))
    return float(np.mean([as_read_out(run, activity @ turn, sources) for turn in rotations]))


def categorical(activity: Array) -> Modularity:
    """The share of each neuron's variance on the full grid that each source's levels explain.

    A source is eight orthogonal contrasts between its levels, whose shares add up.
    """
    contrasts = np.hstack([helmert(task.LEVELS).T[s.ravel()] for s in (task.WHAT, task.WHERE)])
    each = linear_cinfom(activity, contrasts, conditional=True)
    matrix = each.matrix.reshape(2, task.LEVELS - 1, -1).sum(axis=1)
    return replace(each, matrix=matrix, sources=("what", "where"))


def maps(run: Run) -> pd.DataFrame:
    """Every neuron: those that prefer what, then those that prefer where, then the inactive."""
    activity = run.arrays["activity"]
    order = np.arange(activity.shape[1])
    if not run.failed:
        found = categorical(activity)
        order = np.lexsort([found.matrix[1] - found.matrix[0], ~found.active])
    return map_rows(run, order, weights=run.arrays["w_in"][order], tuning=activity.T[order])
