"""Each score on simulated modular, mixed and untuned populations."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from math import ceil
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator

from neuropriors.arrays import Array
from neuropriors.errors import InputError
from neuropriors.metrics import cinfom, estimator, linear_cinfom
from neuropriors.replication.core.runs import generator
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.calibration import scenarios as known
from neuropriors.replication.experiments.calibration.metric_calibration import Measure
from neuropriors.replication.experiments.calibration.simulation import (
    Scenario,
    Simulated,
    simulate,
    spanning,
    tuned,
)

POPULATIONS = {"modular": known.MODULAR, "mixed": known.MIXED, "untuned": known.UNTUNED}
SCORES = ["tuning_modularity", "interval_low", "interval_high"]
ADDITIVE_SCORES = ["additive_score", "additive_low", "additive_high"]
COLUMNS = ["truth", *SCORES, "additive_truth", *ADDITIVE_SCORES, "share_used"]
LEAST_TRIALS = 100  # of a recording that supplies real noise


def scores(settings: Measure) -> Tables:
    points = [("trials", trials, settings.modulation) for trials in settings.trials_sweep]
    points += [("modulation", settings.trials, depth) for depth in settings.modulation_sweep]
    designs, rows = {"balanced": 0, "correlated": settings.correlation}, []
    for design, population, (sweep, trials, modulation) in product(designs, POPULATIONS, points):
        scenario = replace(
            POPULATIONS[population],
            is_monotonic=True,
            neurons=settings.neurons,
            levels=(settings.levels, settings.levels),
            correlation=designs[design],
            before=partial(spanning, baseline=settings.baseline, modulation=modulation),
        )
        condition = f"{sweep}-{design}-{population}-{trials}-{modulation:g}"
        for seed in range(settings.populations):
            made = simulate(scenario, generator(condition, seed), trials * settings.levels**2)
            rows.append(
                {"condition": condition, "seed": seed, "sweep": sweep, "design": design}
                | {"population": population, "trials": trials, "modulation": modulation}
                | {"cinfom": cinfom(made.activity, made.sources).score}
                | {"linear_cinfom": linear_cinfom(made.activity, made.sources).score}
                | _estimates(made, scenario)
            )
    return {"scores": pd.DataFrame(rows).assign(neurons=settings.neurons)}


def scenarios(settings: Measure) -> Tables:
    return {"scenarios": _table(known.INTERLEAVED, settings.scenario_populations)}


def hard_scenarios(settings: Measure) -> Tables:
    return {
        "time_scenarios": _table(known.IN_TIME, settings.scenario_populations),
        # These err so grossly that fewer show it.
        "violations": _table(known.VIOLATIONS, ceil(settings.scenario_populations / 4)),
        "comparisons": _comparisons(settings),
    }


def real_noise(settings: Measure, files: Sequence[Path]) -> Tables:
    """No rows, unless the user has supplied recordings."""
    make = partial(on_real_noise, [_read_noise(path) for path in files])
    named = known.ON_REAL_NOISE if files else {}
    return {"real_noise": _table(named, settings.scenario_populations, make)}


def on_real_noise(recordings: Sequence[Array], scenario: Scenario, rng: Generator) -> Simulated:
    """Random neurons of one recording, with tuning added in proportion to their spread."""
    recording = recordings[int(rng.integers(len(recordings)))]
    noise = recording[:, rng.permutation(recording.shape[1])[: scenario.neurons]]
    made = tuned(replace(scenario, neurons=noise.shape[1]), rng, len(noise))
    return replace(made, activity=noise + made.activity * noise.std(axis=0))


def _read_noise(path: Path) -> Array:
    try:
        values = np.load(path).astype(float)
    except (ValueError, OSError, EOFError) as error:
        raise InputError(f"{path} is not a NumPy array of numbers: {error}") from None
    if values.ndim != 2 or len(values) < LEAST_TRIALS or not np.isfinite(values).all():
        raise InputError(
            f"{path} must hold trials x neurons, with at least {LEAST_TRIALS} trials and no "
            f"missing values. Its shape is {values.shape}."
        )
    return values


def _table(
    named: Mapping[str, Scenario],
    populations: int,
    make: Callable[[Scenario, Generator], Simulated] = simulate,
) -> pd.DataFrame:
    rows = [
        {"condition": name, "seed": seed}
        | {"truth": each.truth, "additive_truth": each.additive_truth}
        | _estimates(make(each, generator(name, seed)), each)
        for (name, each), seed in product(named.items(), range(populations))
    ]
    types = {"condition": str, "seed": int, "refused": bool} | dict.fromkeys(COLUMNS, float)
    return pd.DataFrame(rows, columns=list(types)).astype(types)


def _comparisons(settings: Measure) -> pd.DataFrame:
    rows = []
    for (name, pair), seed in product(known.PAIRS.items(), range(settings.scenario_populations)):
        rng = generator(name, seed)
        sessions = [_session(simulate(each, rng), each) for each in pair]
        is_first = np.repeat([True, False], [each.neurons for each in pair])
        tuning = estimator.fit_tuning(sessions, sessions=np.zeros(len(is_first)))
        groups = {"one": tuning.take(is_first), "other": tuning.take(~is_first)}
        found = estimator.compare({key: estimator.summarise(own) for key, own in groups.items()})
        rows.append(
            {"condition": name, "seed": seed, "true_difference": abs(pair[0].truth - pair[1].truth)}
            | {"p_value": found[0].p_value if found else np.nan}
        )
    return pd.DataFrame(rows)


def _session(made: Simulated, scenario: Scenario) -> estimator.Session:
    variables = {str(index): values for index, values in enumerate(made.sources.T)}
    if scenario.task == "frames":
        variables["1"] = estimator.Variable(variables["1"], period=360)
    covariates = {} if made.covariates is None else {"covariate": made.covariates}
    return estimator.Session(made.activity, variables, covariates)


def _estimates(made: Simulated, scenario: Scenario) -> dict[str, float]:
    """The estimator's columns of a table, of which those that it can't give are NaN."""
    columns = dict.fromkeys([*SCORES, *ADDITIVE_SCORES, "share_used"], np.nan)
    try:
        tuning = estimator.fit_tuning(
            _session(made, scenario),
            sessions=made.sessions,
            animals=made.animals,
            order="interleaved" if scenario.is_sorted else "time",
        )
    except InputError:
        return columns | {"refused": True}
    for names, main_effects in ((SCORES, False), (ADDITIVE_SCORES, True)):
        found = estimator.summarise(tuning, main_effects=main_effects)
        if found.score is not None and found.interval:
            columns |= zip(names, (found.score, *found.interval), strict=True)
    return columns | {"refused": False, "share_used": float(tuning.is_tuned.mean())}
