"""The training distributions, and each network's modularity on its own distribution."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from neuropriors.arrays import Array, Arrays
from neuropriors.metrics.linear_cinfom import linear_cinfom
from neuropriors.metrics.multiinformation import multiinformation
from neuropriors.replication.core.intervals import estimate
from neuropriors.replication.core.runs import Labels, Run, labels_in
from neuropriors.replication.core.tables import Tables, mark_solved
from neuropriors.replication.experiments.feedforward.what_where import Measure, authors
from neuropriors.replication.experiments.shared.what_where_task import WHAT, WHERE


def distributions(settings: Measure, data: Arrays, runs: Sequence[Run]) -> Tables:
    cells = {"what": WHAT.ravel() + 1, "where": WHERE.ravel() + 1}
    conditions = labels_in(data, "manipulation", "level")
    frames = [
        pd.DataFrame(describe(name, labels, data["sources"], counts) | cells | {"count": counts})
        for (name, labels), counts in zip(conditions.items(), data["counts"], strict=True)
    ]
    return {"distributions": pd.concat(frames), "authors": authors.scores()}


def scores(settings: Measure, data: Arrays, runs: Sequence[Run]) -> Tables:
    counts = dict(zip(data["condition"], data["counts"], strict=True))
    rows = [
        describe(run.condition, run.labels, data["sources"], counts[run.condition])
        | {"seed": run.seed, "failed": run.failed}
        | {name: float(run.arrays[name]) for name in ("error", "energy")}
        | modularity(run, data["sources"], counts[run.condition])
        for run in runs
    ]
    table = pd.DataFrame(rows)
    return {"scores": mark_solved(table, settings.solved_below)}


def minibatch(settings: Measure, data: Arrays, runs: Sequence[Run]) -> Tables:
    table = scores(settings, data, runs)["scores"].join(pd.DataFrame(map(energy_terms, runs)))
    table["solved"] = [names_every_stimulus(run, data["sources"]) for run in runs]
    return {"minibatch_scores": table, "energy_terms": beside_the_authors(table)}


def names_every_stimulus(run: Run, sources: Array) -> bool:
    """Whether both outputs round to the right level for every stimulus of the training set.

    At a constant rate the error never settles, so a limit on it would judge the last few batches.
    """
    outputs = run.arrays["activity"] @ run.arrays["w_out"].T + run.arrays["b_out"]
    return bool((np.abs(outputs - sources)[run.arrays["probability"] > 0] < 0.5).all())


def energy_terms(run: Run) -> dict[str, float]:
    """The three mean squares whose sum is the energy."""
    arrays = run.arrays
    return {
        "input_weights": float(np.mean(arrays["w_in"] ** 2)),
        "activity": float(np.mean(arrays["probability"] @ arrays["activity"] ** 2)),
        "readout": float(np.mean(arrays["w_out"] ** 2)),
    }


def beside_the_authors(runs: pd.DataFrame) -> pd.DataFrame:
    """Each term of the energy over seeds, in the conditions for which we have the authors'."""
    rows = [
        {"condition": condition, "term": term, **vars(estimate(own[term])), "authors": theirs}
        for condition, own in runs.groupby("condition", sort=False)
        for term, theirs in authors.ENERGY_TERMS.get(str(condition), {}).items()
    ]
    table = pd.DataFrame(rows)
    return table.assign(ratio=table["mean"] / table.authors)


def describe(condition: str, labels: Labels, sources: Array, counts: Array) -> dict[str, Any]:
    return {
        "condition": condition,
        **labels,
        "multiinformation": multiinformation(sources, counts),
    }


def modularity(run: Run, sources: Array, counts: Array) -> dict[str, float]:
    if run.failed:
        return dict.fromkeys(["paper_score", "conditional_score", "active_neurons"], np.nan)
    paper = linear_cinfom(run.arrays["activity"], sources, counts)
    conditional = linear_cinfom(run.arrays["activity"], sources, counts, conditional=True)
    return {
        "paper_score": paper.score,
        "conditional_score": conditional.score,
        "active_neurons": float(paper.active.sum()),
    }
