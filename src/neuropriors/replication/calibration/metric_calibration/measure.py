"""Each score on simulated modular, mixed and untuned populations."""

from collections.abc import Sequence
from itertools import product
from typing import get_args

import numpy as np
import pandas as pd

from neuropriors.arrays import Array, Arrays
from neuropriors.metrics.cinfom import cinfom
from neuropriors.metrics.linear_cinfom import linear_cinfom
from neuropriors.metrics.tuning_modularity import tuning_modularity
from neuropriors.replication.calibration.metric_calibration.settings import Measure
from neuropriors.replication.calibration.poisson import (
    Population,
    balanced_trials,
    correlated_trials,
    spike_counts,
)
from neuropriors.replication.core.runs import Run, generator
from neuropriors.replication.core.tables import Tables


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


def every_score(counts: Array, sources: Array) -> dict[str, float]:
    tuning = tuning_modularity(counts, sources)
    low, high = tuning.interval or (np.nan, np.nan)
    return {
        "tuning_modularity": np.nan if tuning.score is None else tuning.score,
        "interval_low": low,
        "interval_high": high,
        "share_used": tuning.used.mean(),
        "cinfom": cinfom(counts, sources).score,
        "linear_cinfom": linear_cinfom(counts, sources).score,
    }
