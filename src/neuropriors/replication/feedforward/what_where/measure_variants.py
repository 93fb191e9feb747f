"""The variants' inputs, and their networks' modularity, weights and tuning."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import helmert

from neuropriors.arrays import Array, Arrays
from neuropriors.metrics.linear_cinfom import linear_cinfom
from neuropriors.metrics.modularity import Modularity
from neuropriors.replication import what_where_task as task
from neuropriors.replication.core.runs import Run
from neuropriors.replication.core.tables import Tables, mark_solved
from neuropriors.replication.feedforward.what_where.maps import map_rows
from neuropriors.replication.feedforward.what_where.settings import Measure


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
    as_categories = categorical(run.arrays["activity"])
    as_numbers = linear_cinfom(run.arrays["activity"], sources, conditional=True)
    has_numbers = run.labels["variant"] == "two-outputs"
    return row | {
        "conditional_score": (as_numbers if has_numbers else as_categories).score,
        "categorical_score": as_categories.score,
    }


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
