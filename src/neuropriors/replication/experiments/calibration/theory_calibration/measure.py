"""Poisson neurons with a known code, on parts of a 4 x 4 grid, given to `neuropriors.measure`."""

from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from neuropriors.analysis.finding import ALPHA, OTHER_CAUSES
from neuropriors.analysis.measure import measure
from neuropriors.analysis.predict import predict
from neuropriors.arrays import Array, Arrays
from neuropriors.replication.core.runs import Run, generator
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


def verdicts(settings: Measure, data: Arrays, runs: Sequence[Run]) -> Tables:
    rows = []
    for design, seed in product(settings.designs, range(settings.experiments)):
        for population in POPULATIONS[design]:
            own = settings
            if population == FEW:
                weak = {"neurons": settings.few_neurons, "modulation": settings.weak_modulation}
                own = settings.model_copy(update=weak)
            condition = f"{design}-{population}"
            table, counts = record(own, design, population, generator(condition, seed))
            found = measure(table, VARIABLES, counts)
            rows.append(
                {"condition": condition, "seed": seed, "design": design, "population": population}
                | {"neurons": own.neurons, "trials": own.trials, "finding": found.theory["finding"]}
                | {"score": found.score, "gap": found.theory["gap"]}
                | {"names_causes": OTHER_CAUSES in found.theory["summary"]}
            )
    return {"verdicts": pd.DataFrame(rows).astype({"score": float, "gap": float})}


def tasks(settings: Measure, data: Arrays, runs: Sequence[Run]) -> Tables:
    cuts = [cut for cut in CUTS if cut in settings.designs] or CUTS[-1:]
    kinds = product(cuts, SHARINGS, range(settings.experiments))
    return {"tasks": pd.DataFrame([_two_tasks(settings, *kind) for kind in kinds])}


def power(settings: Measure, data: Arrays, runs: Sequence[Run]) -> Tables:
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
            table, counts = record(own, "corner", SHARINGS[seed % 2], rng)  # by symmetry
            last = measure(table, VARIABLES, counts).theory["finding"]
            findings = np.array([found["full_finding"], found["finding"], last]) == "as predicted"
            outcomes.append([*findings[:2], found["differ"], findings[2]])
        for name, succeeded in zip(forecasts, np.mean(outcomes, axis=0), strict=True):
            stated = (forecasts[name].power or [])[0]["power"]
            size = {"design": name, "neurons": neurons, "trials": trials}
            rows.append(size | {"power": stated, "succeeded": succeeded})
    return {"power": pd.DataFrame(rows).assign(experiments=settings.experiments)}


def record(
    settings: Measure, design: str, population: str, rng: np.random.Generator
) -> tuple[pd.DataFrame, Array]:
    """Trials in random order, and spike counts on them."""
    shown = rng.permutation(np.arange(len(DESIGNS[design])).repeat(settings.trials))
    sources, encoder = _optimal(design)
    x, y = sources[shown].T
    curves = sources[shown] @ _weights(encoder, population, settings.neurons, rng).T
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
    return DESIGNS[design].iloc[shown].reset_index(drop=True), counts


def _two_tasks(settings: Measure, cut: str, population: str, seed: int) -> dict[str, Any]:
    """The same neurons in a block of each task, with the optimal code of each."""
    condition = f"{cut}-{population}-{settings.neurons}-{settings.trials}"
    rng = generator(condition, seed)
    blocks = {name: record(settings, name, population, rng) for name in ("full", cut)}
    table = pd.concat(
        [own.assign(task=name) for name, (own, _) in blocks.items()], ignore_index=True
    )
    counts = np.vstack([own for _, own in blocks.values()])
    found = measure(table, VARIABLES, counts, task="task")
    findings = {name: own.theory["finding"] for name, own in (found.tasks or {}).items()}
    (pair,) = found.task_comparisons or []
    differ = pair["p_value"] is not None and pair["p_value"] < ALPHA
    return {
        **{"condition": condition, "seed": seed, "design": cut, "population": population},
        **{"full_finding": findings["full"], "finding": findings[cut]},
        "differ": differ and pair["difference"] * pair["predicted"] > 0,
    }


@cache
def _optimal(design: str) -> tuple[Array, Array]:
    """The standardised conditions, and the weights of their optimal neurons."""
    conditions = DESIGNS[design].to_numpy()
    sources = (conditions - conditions.mean(axis=0)) / conditions.std(axis=0)
    return sources, optimum(sources).encoder


def _weights(encoder: Array, population: str, neurons: int, rng: np.random.Generator) -> Array:
    if population == RANDOM:
        return rng.normal(size=(neurons, 2))
    if population == MODULAR:
        encoder = np.vstack([np.eye(2), -np.eye(2)])
    energy = np.vecdot(encoder, encoder)
    chances = energy / energy.sum() if population == BY_ENERGY else None
    return rng.choice(encoder, neurons, p=chances) * [1, -1 if population == OPPOSITE else 1]
