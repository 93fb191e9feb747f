"""Simulated recordings, tested against the theory as `neuropriors.measure` tests them."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from neuropriors.analysis.predict import predict
from neuropriors.analysis.theory_check import check_theory
from neuropriors.arrays import Arrays
from neuropriors.metrics.tuning_modularity import tuning_modularity
from neuropriors.replication.core.runs import Run, generator
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.calibration.theory_calibration import Measure
from neuropriors.replication.experiments.calibration.theory_calibration.populations import (
    BY_ENERGY,
    DESIGNS,
    EQUALLY,
    FEW,
    populations,
    tuning_curves,
)


def verdicts(settings: Measure, data: Arrays, runs: Sequence[Run]) -> Tables:
    rows = []
    for design, seed in product(settings.designs, range(settings.experiments)):
        for population in populations(design):
            neurons = settings.few_neurons if population == FEW else settings.neurons
            rows.append(_experiment(settings, design, population, neurons, settings.trials, seed))
    return {"verdicts": pd.DataFrame(rows)}


def power(settings: Measure, data: Arrays, runs: Sequence[Run]) -> Tables:
    rows = []
    for design, (neurons, trials) in product(settings.designs, settings.power_sizes):
        forecast = predict(
            DESIGNS[design],
            ["x", "y"],
            power=True,
            power_neurons=[neurons],
            power_trials=[trials],
            baseline=settings.baseline,
            modulation=settings.modulation,
        )
        outcomes = [
            _experiment(settings, design, (EQUALLY, BY_ENERGY)[seed % 2], neurons, trials, seed)
            for seed in range(settings.experiments)
        ]
        succeeded = np.mean([outcome["agreement"] == "agrees" for outcome in outcomes])
        rows += [
            {"design": design, **size, "succeeded": succeeded} for size in forecast.power or []
        ]
    return {"power": pd.DataFrame(rows).assign(experiments=settings.experiments)}


def _experiment(
    settings: Measure, design: str, population: str, neurons: int, trials: int, seed: int
) -> dict[str, Any]:
    condition = f"{design}-{population}-{neurons}-{trials}"
    rng, conditions = generator(condition, seed), DESIGNS[design]
    modulation = settings.weak_modulation if population == FEW else settings.modulation
    rates = settings.baseline + modulation * tuning_curves(design, population, neurons, rng)
    shown = rng.permutation(np.arange(len(conditions)).repeat(trials))
    table = conditions.iloc[shown].reset_index(drop=True)

    forecast = predict(table, ["x", "y"])
    tuning = tuning_modularity(rng.poisson(rates[shown]), table)
    theory = check_theory(forecast.hypothesis, tuning, forecast.design.condition, seed=0).keys
    return {
        "condition": condition,
        "seed": seed,
        "design": design,
        "population": population,
        "neurons": neurons,
        "trials": trials,
        "agreement": theory["agreement"],
        "additive_score": np.nan if tuning.additive_score is None else tuning.additive_score,
        "expected_low": theory["expected"][0],
        "expected_high": theory["expected"][1],
    }
