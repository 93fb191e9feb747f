"""The task, and where each way of training ends: in error, in energy and in modularity."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from neuropriors.arrays import Array, Arrays
from neuropriors.metrics.linear_cinfom import linear_cinfom
from neuropriors.metrics.multiinformation import multiinformation
from neuropriors.replication.core.intervals import estimate
from neuropriors.replication.core.runs import Run, labels_in
from neuropriors.replication.core.tables import Tables, about, mark_solved
from neuropriors.replication.experiments.feedforward.what_where import Measure
from neuropriors.replication.experiments.shared import what_where_task as task
from neuropriors.replication.experiments.shared.what_where_task import LEVELS, WHAT, WHERE

OUTPUTS = 2

# Quoted from the authors: means over their five seeds. `paper_score` is what their Fig. 2 plots;
# for `correlated`, it leaves the repeated diagonal out of the weighting. `conditional_score` and
# the mean squares whose sum is the energy are computed from the networks that they saved.
COLUMNS = ["manipulation", "level", "multiinformation", "paper_score", "conditional_score"]
AUTHORS = [
    ("independent", 0, 0.0, 1.000, 1.000),
    ("corner", 1, 0.0025, 0.998, 0.999),
    ("corner", 2, 0.0072, 0.987, 0.994),
    ("corner", 3, 0.0137, 0.962, 0.980),
    ("corner", 4, 0.0219, 0.926, 0.958),
    ("corner", 5, 0.0319, 0.887, 0.924),
    ("corner", 6, 0.0437, 0.835, 0.881),
    ("corner", 7, 0.0572, 0.762, 0.839),
    ("corner", 8, 0.0715, 0.557, 0.748),
    ("diagonal", 1, 0.0025, 1.000, 1.000),
    ("diagonal", 3, 0.0079, 1.000, 1.000),
    ("diagonal", 5, 0.0137, 0.999, 1.000),
    ("diagonal", 7, 0.0200, 0.996, 1.000),
    ("diagonal", 9, 0.0268, 0.982, 0.998),
    ("diagonal", 11, 0.0326, 0.983, 0.998),
    ("diagonal", 13, 0.0389, 0.987, 0.999),
    ("diagonal", 15, 0.0457, 0.994, 0.999),
    ("diagonal", 17, 0.0532, 1.000, 1.000),
    ("correlated", 2, 0.0076, 0.962, 1.000),
    ("correlated", 3, 0.0225, 0.955, 0.999),
    ("correlated", 4, 0.0397, 0.877, 0.941),
    ("correlated", 5, 0.0572, 0.898, 0.963),
]
ENERGY_TERMS = {
    "independent-0": {"input_weights": 0.106, "activity": 0.165, "readout": 0.261},
    "diagonal-17": {"input_weights": 0.081, "activity": 0.169, "readout": 0.247},
}


def distributions(data: Arrays) -> Tables:
    cells = {"what": WHAT.ravel() + 1, "where": WHERE.ravel() + 1}
    conditions = labels_in(data, "manipulation", "level")
    frames = [
        pd.DataFrame({"condition": name, **labels}, index=range(len(counts))).assign(
            multiinformation=multiinformation(data["sources"], counts), **cells, count=counts
        )
        for (name, labels), counts in zip(conditions.items(), data["counts"], strict=True)
    ]
    authors = pd.DataFrame(AUTHORS, columns=COLUMNS)
    return {"distributions": pd.concat(frames), "inputs": inputs(), "authors": authors}


def inputs() -> pd.DataFrame:
    """The stimuli whose what equals their where, which show every shape and every place once."""
    sets = {"one pixel": task.ONE_PIXEL_SHAPES, "letters": task.LETTER_SHAPES}
    level, row, column = np.indices((LEVELS,) * 3).reshape(3, -1)
    cells = {"what": level + 1, "where": level + 1, "row": row, "column": column}
    shown = (WHAT == WHERE).ravel()
    return pd.concat(
        pd.DataFrame({"shapes": name} | cells | {"value": task.images(shapes)[shown].ravel()})
        for name, shapes in sets.items()
    )


def scores(settings: Measure, data: Arrays, runs: list[Run]) -> Tables:
    sources, counts = data["sources"], dict(zip(data["condition"], data["counts"], strict=True))
    dependence = {name: multiinformation(sources, own) for name, own in counts.items()}
    table = pd.DataFrame(outcome(run, sources, counts[run.condition]) for run in runs)
    table["multiinformation"] = table.condition.map(dependence)
    return {"scores": mark_solved(table, settings.solved_below)}


def minibatch(settings: Measure, data: Arrays, runs: list[Run]) -> Tables:
    table = scores(settings, data, runs)["scores"].join(pd.DataFrame(map(energy_terms, runs)))
    table["solved"] = [names_every_stimulus(settings, run, data["sources"]) for run in runs]
    terms = pd.DataFrame(
        {"condition": name, "term": term, **vars(estimate(own[term].dropna())), "authors": theirs}
        for name, own in table.groupby("condition", sort=False)
        for term, theirs in ENERGY_TERMS.get(str(name), {}).items()
    )
    return {"minibatch_scores": table, "energy_terms": terms.eval("ratio = mean / authors")}


def recipes(settings: Measure, data: Arrays, runs: list[Run]) -> Tables:
    """Each run is held against the best modular network: in energy, and in loss at its own cost."""
    sources, neurons = data["sources"], len(runs[0].arrays["w_in"])
    grids = {run.labels["grid"]: run.arrays["probability"] for run in runs if not run.failed}
    seen = {grid: sources[probability > 0] for grid, probability in grids.items()}
    least = {grid: modular_energy(stimuli, neurons) for grid, stimuli in seen.items()}

    def outcomes(some: list[Run]) -> pd.DataFrame:
        table = pd.DataFrame(outcome(run, sources, run.arrays["probability"]) for run in some)
        return table.assign(modular_energy=table.grid.map(least))

    shuffled = [run for run in runs if "energy_cost" in run.labels]
    table = outcomes(shuffled).eval("loss = error + energy_cost * energy")
    for (grid, cost), own in table[~table.failed].groupby(["grid", "energy_cost"]):
        table.loc[own.index, "modular_loss"] = modular_loss(seen[grid], neurons, cost)
    table["solved"] = [names_every_stimulus(settings, run, sources) for run in shuffled]
    drawn = outcomes([run for run in runs if "schedule" in run.labels])
    return {"recipes": mark_solved(drawn, settings.solved_below), "minibatch_recipes": table}


def outcome(run: Run, sources: Array, weights: Array) -> dict[str, Any]:
    """A run's error, energy and modularity, on the stimuli as its training weighted them."""
    row = about(run) | {"failed": run.failed}
    row |= {name: float(run.arrays[name]) for name in ("error", "energy")}
    if run.failed:
        return row | dict.fromkeys(["paper_score", "conditional_score", "active_neurons"], np.nan)
    paper = linear_cinfom(run.arrays["activity"], sources, weights)
    conditional = linear_cinfom(run.arrays["activity"], sources, weights, conditional=True)
    return row | {
        "paper_score": paper.score,
        "conditional_score": conditional.score,
        "active_neurons": float(paper.active.sum()),
    }


def names_every_stimulus(settings: Measure, run: Run, sources: Array) -> bool:
    """Whether both outputs are near the right level for every stimulus of the training set.

    At a constant rate the mean error never settles, so a limit on it would judge the last batches.
    """
    outputs = run.arrays["activity"] @ run.arrays["w_out"].T + run.arrays["b_out"]
    misses = np.abs(outputs - sources)[run.arrays["probability"] > 0]
    return not run.failed and bool((misses < settings.minibatch_solved_below).all())


def energy_terms(run: Run) -> dict[str, float]:
    """The three mean squares whose sum is the energy."""
    arrays = run.arrays
    return {
        "input_weights": float(np.mean(arrays["w_in"] ** 2)),
        "activity": float(np.mean(arrays["probability"] @ arrays["activity"] ** 2)),
        "readout": float(np.mean(arrays["w_out"] ** 2)),
    }


def modular_energy(sources: Array, neurons: int) -> float:
    """The least energy of a modular network that fits these one-pixel stimuli exactly.

    A neuron with tuning a * f and readout 1 / a costs a norm of f at its best a, so merging
    neurons that have one readout sign never costs more. That leaves ReLU(s) + c(s) and
    ReLU(-s) + c(s) for a source s that is symmetric about 0: a convex problem in c >= 0.
    """

    def energy(overlap: Array, source: Array) -> float:
        pair = np.maximum([source, -source], 0) + overlap[(source - source.min()).astype(int)]
        return pair_energy(pair, neurons)

    start, bounds = np.zeros(LEVELS), [(0, None)] * LEVELS
    return sum(minimize(energy, start, (source,), bounds=bounds).fun for source in sources.T)


def modular_loss(sources: Array, neurons: int, cost: float) -> float:
    """The least error + cost x energy of a modular network: convex, in each pair's tuning."""

    def loss_over_cost(tuning: Array, source: Array) -> float:
        pair = tuning.reshape(2, LEVELS)[:, (source - source.min()).astype(int)]
        return np.var(pair[0] - pair[1] - source) / cost + pair_energy(pair, neurons)

    levels = np.unique(sources)
    start, bounds = np.maximum([levels, -levels], 0).ravel(), [(0, None)] * 2 * LEVELS
    fits = [
        minimize(loss_over_cost, start, (source,), jac="3-point", bounds=bounds, tol=1e-14)
        for source in sources.T
    ]
    return cost * sum(fit.fun for fit in fits)


def pair_energy(pair: Array, neurons: int) -> float:
    """The least energy of two neurons that add `pair` (2 x stimuli) to an output."""
    readout, used_pixels = 1 / (neurons * OUTPUTS), pair.shape[1] / LEVELS**2
    # The bias is free, so a neuron's input weights are its tuning less the mean.
    drive = ((pair**2).mean(axis=1) + used_pixels * pair.var(axis=1)) / neurons
    return 2 * np.sqrt(drive * readout).sum()
