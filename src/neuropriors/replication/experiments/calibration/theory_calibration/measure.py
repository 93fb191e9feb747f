"""Poisson neurons with a known code, on parts of a 4 x 4 grid, loaded and measured."""

from dataclasses import replace
from functools import cache
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from neuropriors.analysis.finding import ALPHA, OTHER_CAUSES
from neuropriors.analysis.forecast import Forecast
from neuropriors.analysis.load import load
from neuropriors.analysis.predict import predict
from neuropriors.analysis.recording import Recording
from neuropriors.analysis.result import Measurement
from neuropriors.arrays import Array
from neuropriors.replication.core.runs import generator
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.calibration.theory_calibration import Measure
from neuropriors.theory import optimum

VARIABLES = ["x", "y"]
GRID = pd.DataFrame(np.indices((4, 4)).reshape(2, -1).T, columns=VARIABLES)
DESIGNS = {
    "full": GRID,
    "corner": GRID[GRID.x + GRID.y > 1],
    "triangle": GRID[GRID.x <= GRID.y],
    "band": GRID[(GRID.x - GRID.y).abs() <= 1],
}
SHARINGS = EQUALLY, BY_ENERGY = "optimal, shared equally", "optimal, shared by energy"
OWN_GAINS, FEW = "optimal, with its own gains", "optimal, few and weak"
MODULAR, OPPOSITE, RANDOM = "modular", "opposite signs", "randomly mixed"
HIDDEN, MERGED, INTERACTING = "a hidden variable", "merged units", "half interacting"
POPULATIONS = {
    "full": (HIDDEN, MERGED, INTERACTING, RANDOM),
    "corner": (RANDOM,),
    "triangle": (OWN_GAINS, FEW, MODULAR, OPPOSITE, INTERACTING, RANDOM),
    "band": (EQUALLY, RANDOM),
}
CUTS = "corner", "triangle"
AFFECTED = 0.3  # the share of neurons that follow the hidden variable, or are two merged


def verdicts(settings: Measure) -> Tables:
    rows = []
    for design, seed in product(settings.designs, range(settings.experiments)):
        for population in POPULATIONS[design]:
            own = settings
            if population == FEW:
                weak = {"neurons": settings.few_neurons, "modulation": settings.weak_modulation}
                own = settings.model_copy(update=weak)
            condition = f"{design}-{population}"
            found = _measured(own, (design,), population, generator(condition, seed))
            rows.append(
                {"condition": condition, "seed": seed, "design": design, "population": population}
                | {"neurons": own.neurons, "trials": own.trials, "finding": found.theory["finding"]}
                | {"score": found.score, "gap": found.theory["gap"]}
                | {"names_causes": OTHER_CAUSES in found.theory["summary"]}
            )
    return {"verdicts": pd.DataFrame(rows).astype({"score": float, "gap": float})}


def tasks(settings: Measure) -> Tables:
    cuts = [cut for cut in CUTS if cut in settings.designs] or CUTS[-1:]
    kinds = product(cuts, SHARINGS, range(settings.experiments))
    return {"tasks": pd.DataFrame([_two_tasks(settings, *kind) for kind in kinds])}


def power(settings: Measure) -> Tables:
    """For the full grid and the triangle as two tasks, and for the cut that is suggested."""
    pair = pd.concat([DESIGNS[name].assign(task=name) for name in ("full", "triangle")])
    rows = []
    for neurons, trials in settings.power_sizes:
        own = settings.model_copy(update={"neurons": neurons, "trials": trials})
        plan: dict[str, Any] = {"power_neurons": [neurons], "power_trials": [trials], "power": True}
        plan |= {"baseline": settings.baseline, "modulation": settings.modulation}
        both = predict(pair, VARIABLES, task="task", **plan)
        suggested = predict(GRID, VARIABLES, suggest=True, towards="mixed", **plan)
        forecasts = {**(both.tasks or {}), "their difference": both, "suggested cut": suggested}
        outcomes = []
        for seed in range(settings.experiments):
            found = _two_tasks(own, "triangle", SHARINGS[seed % 2], seed)
            rng = generator(f"suggested-{neurons}-{trials}", seed)
            last = _measured(own, ("suggested",), SHARINGS[seed % 2], rng).theory["finding"]
            findings = np.array([found["full_finding"], found["finding"], last]) == "as predicted"
            outcomes.append([*findings[:2], found["differ"], findings[2]])
        for name, succeeded in zip(forecasts, np.mean(outcomes, axis=0), strict=True):
            stated = (forecasts[name].power or [])[0]["power"]
            size = {"design": name, "neurons": neurons, "trials": trials}
            rows.append(size | {"power": stated, "succeeded": succeeded})
    return {"power": pd.DataFrame(rows).assign(experiments=settings.experiments)}


@cache
def trial_table(design: str, trials: int) -> pd.DataFrame:
    """So many trials of each condition, in one random order."""
    conditions = DESIGNS.get(design, GRID)
    if design == "suggested":
        removals = predict(GRID, VARIABLES, suggest=True, towards="mixed").removals or []
        conditions = GRID[[row not in removals for row in GRID.to_dict("records")]]
    order = generator(design, trials).permutation(conditions.index.repeat(trials))
    return conditions.loc[order].reset_index(drop=True)


def spike_counts(
    settings: Measure, design: str, population: str, rng: np.random.Generator
) -> Array:
    """On the design's trials."""
    sources, encoder = _optimal(design, settings.trials)
    x, y = sources.T
    curves = sources @ _weights(encoder, population, settings.neurons, rng).T
    affected = slice(round(settings.neurons * (0.5 if population == INTERACTING else AFFECTED)))
    if population == HIDDEN:  # a choice that depends on both variables
        curves[:, affected] = (x - y + rng.normal(0, 0.5, len(x)) > 0)[:, None]
    elif population == INTERACTING:
        additive = np.column_stack([np.vander(x, 4), np.vander(y, 4)])
        curves[:, affected] = (x * y - additive @ np.linalg.lstsq(additive, x * y)[0])[:, None]
    curves -= curves.min(axis=0)
    curves /= curves.max(axis=None if population == OWN_GAINS else 0)
    counts = rng.poisson(settings.baseline + settings.modulation * curves)
    if population == MERGED:
        others = rng.permutation(curves, axis=1)[:, affected]
        counts[:, affected] += rng.poisson(settings.baseline + settings.modulation * others)
    return counts


def _measured(
    settings: Measure, designs: tuple[str, ...], population: str, rng: np.random.Generator
) -> Measurement:
    """The same neurons in a block of each design, with weights drawn afresh for each."""
    recording, forecast = _loaded(designs, settings.trials, settings.neurons)
    counts = np.vstack([spike_counts(settings, name, population, rng) for name in designs])
    recording = replace(recording, parts=(replace(recording.parts[0], activity=counts[None]),))
    return recording.measure(task="task" if forecast.tasks else None, design=forecast)


@cache
def _loaded(designs: tuple[str, ...], trials: int, neurons: int) -> tuple[Recording, Forecast]:
    """Reading the table takes as long as the analysis, so the experiments share it."""
    blocks = [trial_table(name, trials).assign(task=task) for task, name in enumerate(designs)]
    table = pd.concat(blocks, ignore_index=True)
    forecast = predict(table, VARIABLES, task="task" if len(designs) > 1 else None)
    placeholder = np.random.default_rng(0).random((len(table), neurons))
    return load(table, VARIABLES, placeholder, axes=["trials", "neurons"]), forecast


def _two_tasks(settings: Measure, cut: str, population: str, seed: int) -> dict[str, Any]:
    """The optimal codes of the full grid and of a cut one, and whether they are found to differ."""
    condition = f"{cut}-{population}-{settings.neurons}-{settings.trials}"
    found = _measured(settings, ("full", cut), population, generator(condition, seed))
    in_full, in_cut = (own.theory["finding"] for own in found.each_task.values())
    (pair,) = found.task_comparisons or []
    differ = pair["p_value"] is not None and pair["p_value"] < ALPHA
    return {
        "condition": condition,
        "seed": seed,
        "design": cut,
        "population": population,
        "full_finding": in_full,
        "finding": in_cut,
        "differ": differ and pair["difference"] * pair["predicted"] > 0,
    }


@cache
def _optimal(design: str, trials: int) -> tuple[Array, Array]:
    """The standardised trials, and the weights of their optimal neurons."""
    values = trial_table(design, trials).to_numpy()
    sources = (values - values.mean(axis=0)) / values.std(axis=0)
    return sources, optimum(np.unique(sources, axis=0)).encoder


def _weights(encoder: Array, population: str, neurons: int, rng: np.random.Generator) -> Array:
    if population == RANDOM:
        return rng.normal(size=(neurons, 2))
    if population == MODULAR:
        encoder = np.vstack([np.eye(2), -np.eye(2)])
    energy = np.vecdot(encoder, encoder)
    chances = energy / energy.sum() if population == BY_ENERGY else None
    return rng.choice(encoder, neurons, p=chances) * [1, -1 if population == OPPOSITE else 1]
