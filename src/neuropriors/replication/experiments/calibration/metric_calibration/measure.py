"""Each score on simulated modular, mixed and untuned populations."""

from collections.abc import Sequence
from itertools import product
from typing import get_args

import numpy as np
import pandas as pd

from neuropriors.arrays import Array, Arrays
from neuropriors.metrics.cinfom import cinfom
from neuropriors.metrics.comparison import compare_groups
from neuropriors.metrics.linear_cinfom import linear_cinfom
from neuropriors.metrics.population import read_population
from neuropriors.metrics.selectivities import Selectivities, find_selectivities
from neuropriors.replication.core.runs import Run, generator
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.calibration.metric_calibration import Measure
from neuropriors.replication.experiments.calibration.poisson import (
    Population,
    balanced_trials,
    correlated_trials,
    spike_counts,
)
from neuropriors.replication.experiments.calibration.scenarios import (
    PAIRS,
    SCENARIOS,
    Simulated,
    simulate,
)


def scores(settings: Measure, data: Arrays, runs: Sequence[Run]) -> Tables:
    sweeps = {
        "trials": [(trials, settings.modulation) for trials in settings.trials_sweep],
        "modulation": [(settings.trials, depth) for depth in settings.modulation_sweep],
    }
    kinds = product(("balanced", "correlated"), get_args(Population), range(settings.populations))
    rows = []
    for (design, population, seed), sweep in product(kinds, sweeps):
        for trials, modulation in sweeps[sweep]:
            condition = f"{sweep}-{design}-{population}-{trials}-{modulation:g}"
            rng = generator(condition, seed)
            sources = (
                balanced_trials(settings.levels, trials)
                if design == "balanced"
                else correlated_trials(settings.levels, trials, settings.correlation, rng)
            )
            counts = spike_counts(
                population, sources, settings.neurons, settings.baseline, modulation, rng
            )
            rows.append(
                {"condition": condition, "seed": seed, "sweep": sweep, "design": design}
                | {"population": population, "trials": trials, "modulation": modulation}
                | every_score(counts, sources)
            )
    return {"scores": pd.DataFrame(rows).assign(neurons=settings.neurons)}


def scenarios(settings: Measure, data: Arrays, runs: Sequence[Run]) -> Tables:
    seeds = range(settings.scenario_populations or settings.populations)
    rows = []
    for (name, scenario), seed in product(SCENARIOS.items(), seeds):
        found = _score(simulate(scenario, generator(name, seed)))
        rows.append({"condition": name, "seed": seed, "truth": scenario.truth} | _columns(found))
    return {"scenarios": pd.DataFrame(rows)}


def comparisons(settings: Measure, data: Arrays, runs: Sequence[Run]) -> Tables:
    seeds = range(settings.scenario_populations or settings.populations)
    rows = []
    for (name, (first, second)), seed in product(PAIRS.items(), seeds):
        rng = generator(name, seed)
        one, other = (_score(simulate(each, rng)).estimate for each in (first, second))
        found = compare_groups({"one": one, "other": other})
        rows.append(
            {"condition": name, "seed": seed, "true_difference": abs(first.truth - second.truth)}
            | {"p_value": found[0].p_value if found else np.nan}
        )
    return {"comparisons": pd.DataFrame(rows)}


def _score(made: Simulated) -> Selectivities:
    """The steps of `tuning_modularity` that give its score and interval."""
    population = read_population(made.activity, made.sources, made.covariates, made.sessions)
    return find_selectivities(population.tested(seed=0), additive=False, seed=0)


def _columns(found: Selectivities) -> dict[str, float]:
    low, high = found.estimate.interval if found.estimate else (np.nan, np.nan)
    return {
        "tuning_modularity": found.estimate.score if found.estimate else np.nan,
        "interval_low": low,
        "interval_high": high,
        "share_used": found.used.mean(),
    }


def every_score(counts: Array, sources: Array) -> dict[str, float]:
    return _columns(_score(Simulated(counts, sources))) | {
        "cinfom": cinfom(counts, sources).score,
        "linear_cinfom": linear_cinfom(counts, sources).score,
    }
