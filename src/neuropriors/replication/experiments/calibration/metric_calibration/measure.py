"""Each score on simulated modular, mixed and untuned populations."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
from numpy.random import Generator

from neuropriors.arrays import Array, Arrays
from neuropriors.errors import InputError
from neuropriors.metrics.cinfom import cinfom
from neuropriors.metrics.estimator import (
    Blocked,
    Session,
    Tuning,
    Unidentifiable,
    Variable,
    compare,
    fit_tuning,
    summarise,
)
from neuropriors.metrics.linear_cinfom import linear_cinfom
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
    IN_TIME,
    INTERLEAVED,
    ON_REAL_NOISE,
    PAIRS,
    VIOLATIONS,
)
from neuropriors.replication.experiments.calibration.simulation import (
    Scenario,
    Simulated,
    simulate,
    tuned,
)

SCORES = ["tuning_modularity", "interval_low", "interval_high"]
ADDITIVE_SCORES = ["additive_score", "additive_low", "additive_high"]
COLUMNS = ["truth", *SCORES, "additive_truth", *ADDITIVE_SCORES, "share_used"]
LEAST_TRIALS = 100  # of a recording that supplies real noise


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
                | _sweep_columns(counts, sources)
                | {"cinfom": cinfom(counts, sources).score}
                | {"linear_cinfom": linear_cinfom(counts, sources).score}
            )
    return {"scores": pd.DataFrame(rows).assign(neurons=settings.neurons)}


def scenarios(settings: Measure, data: Arrays, runs: Sequence[Run]) -> Tables:
    return {"scenarios": _table(INTERLEAVED, settings)}


def hard_scenarios(settings: Measure, data: Arrays, runs: Sequence[Run]) -> Tables:
    return {
        "time_scenarios": _table(IN_TIME, settings),
        "violations": _table(VIOLATIONS, settings),
        "comparisons": _comparisons(settings),
    }


def real_noise(
    settings: Measure, data: Arrays, runs: Sequence[Run], files: Sequence[Path]
) -> Tables:
    """No rows, unless the user has supplied recordings."""
    make = partial(on_real_noise, [_read_noise(path) for path in files])
    return {"real_noise": _table(ON_REAL_NOISE if files else {}, settings, make)}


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
    settings: Measure,
    make: Callable[[Scenario, Generator], Simulated] = simulate,
) -> pd.DataFrame:
    rows = []
    for (name, scenario), seed in product(named.items(), range(settings.scenario_populations)):
        row = {"condition": name, "seed": seed, "refused": False}
        row |= {"truth": scenario.truth, "additive_truth": scenario.additive_truth}
        try:
            row |= _columns(_fit(make(scenario, generator(name, seed)), scenario))
        except Blocked:
            row["refused"] = True
        rows.append(row)
    types = {"condition": str, "seed": int, "refused": bool} | dict.fromkeys(COLUMNS, float)
    return pd.DataFrame(rows, columns=list(types)).astype(types)


def _comparisons(settings: Measure) -> pd.DataFrame:
    rows = []
    for (name, pair), seed in product(PAIRS.items(), range(settings.scenario_populations)):
        rng = generator(name, seed)
        sessions = [_session(simulate(each, rng), each) for each in pair]
        groups = np.repeat(["one", "other"], [each.neurons for each in pair])
        tunings = fit_tuning(sessions, sessions=np.zeros(len(groups))).split(groups)
        found = compare({label: summarise(each) for label, each in tunings.items()})
        rows.append(
            {"condition": name, "seed": seed, "true_difference": abs(pair[0].truth - pair[1].truth)}
            | {"p_value": found[0].p_value if found else np.nan}
        )
    return pd.DataFrame(rows)


def _variables(sources: Array) -> dict[str, Variable]:
    return {str(index): Variable(values) for index, values in enumerate(sources.T)}


def _session(made: Simulated, scenario: Scenario) -> Session:
    variables = _variables(made.sources)
    if scenario.task == "frames":
        variables["1"] = replace(variables["1"], period=360)
    covariates = {} if made.covariates is None else {"covariate": made.covariates}
    return Session(made.activity, variables, covariates)


def _fit(made: Simulated, scenario: Scenario) -> Tuning:
    return fit_tuning(
        _session(made, scenario),
        sessions=made.sessions,
        animals=made.animals,
        order="interleaved" if scenario.is_sorted else "time",
    )


def _sweep_columns(counts: Array, sources: Array) -> dict[str, float]:
    """No score where a few correlated trials repeat too seldom to tell the variables apart."""
    try:
        return _columns(fit_tuning(Session(counts, _variables(sources)), order="none"))
    except Unidentifiable:
        return dict.fromkeys(["share_used", *SCORES, *ADDITIVE_SCORES], np.nan)


def _columns(tuning: Tuning) -> dict[str, float]:
    columns = {"share_used": float(tuning.is_tuned.mean())}
    for names, main_effects in ((SCORES, False), (ADDITIVE_SCORES, True)):
        found = summarise(tuning, main_effects=main_effects)
        values = [np.nan] * 3 if found.interval is None else [found.score, *found.interval]
        columns |= dict(zip(names, np.array(values, dtype=float).tolist(), strict=True))
    return columns
