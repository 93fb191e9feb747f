"""Score a recording: all its neurons, and each group of them."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from neuropriors.analysis.alignment import align
from neuropriors.analysis.forecast import forecast
from neuropriors.analysis.hypothesis import Hypothesis
from neuropriors.analysis.result import Measurement, Population
from neuropriors.analysis.theory_check import check_theory
from neuropriors.arrays import Array
from neuropriors.data.design import Design, Variable
from neuropriors.data.recording import RecordingData
from neuropriors.errors import InputError
from neuropriors.metrics.comparison import Comparison, compare_groups
from neuropriors.metrics.groups import score_groups
from neuropriors.metrics.population import read_population
from neuropriors.metrics.recorded_cinfom import recorded_cinfom
from neuropriors.metrics.tuning_modularity import USED, TuningModularity

MAX_GROUPS = 100
# Past this correlation of three bins, the interval of modular neurons starts to miss 1.
CORRELATED_BINS = 0.35


def score(
    recording: RecordingData,
    window: int,
    by: Any,
    covariates: list[str],
    versus: list[str],
    bins: int | None,
    interleaved: bool,
    seed: int,
) -> Measurement:
    """Everything that `measure` finds out about a recording."""
    design = recording.design
    conditions = task_variables(design, bins)
    sources = conditions.iloc[design.condition].reset_index(drop=True)
    trials = pd.Series(design.counts).groupby([conditions[name] for name in conditions]).sum()
    trials = trials[trials > 0]
    _refuse_unscorable(trials)
    labels = (
        [" / ".join(row) for row in recording.labels(by).to_numpy()] if by is not None else None
    )
    members = _members(labels)
    activity = pd.DataFrame(
        recording.activity_in(window), columns=recording.neurons.index, dtype=float
    )
    sessions = list(recording.neurons["session"]) if "session" in recording.neurons else None
    others = pd.DataFrame({name: recording.variable(name).values for name in covariates})

    population = read_population(
        activity, sources, others if covariates else None, sessions, interleaved
    )
    tuning, of_group = score_groups(population, members, seed, progress=True)
    terms = recorded_cinfom(activity, sources, progress=True, seed=seed)
    prediction, hypothesis = _prediction(design)
    check = partial(check_theory, hypothesis, condition=design.condition, seed=seed)
    groups = {
        label: Population(
            **_scores(of_group[label], *terms.scores(own)), theory=check(of_group[label]).keys
        )
        for label, own in members.items()
    }
    comparisons = compare_groups({label: each.estimate for label, each in of_group.items()})
    doubts = [
        *_doubts(tuning, of_group, trials),
        *_correlated_bins(design, sources),
        *_unequal_signal(comparisons),
        *_single_sessions(comparisons, of_group),
    ]
    checked = check(tuning)
    return Measurement(
        **_scores(tuning, *terms.scores()),
        groups=groups,
        comparisons=[asdict(each) for each in comparisons],
        rows_used=recording.rows_used,
        rows_dropped=recording.rows_dropped,
        conditions=len(trials),
        trials_per_condition=_extremes(trials),
        variables={
            variable.name: {"kind": variable.kind, "levels": levels}
            for variable, levels in zip(design.variables, trials.index.levshape, strict=True)
        },
        notes=[*recording.notes, *doubts],
        prediction=prediction,
        theory=checked.keys,
        weights=checked.weights,
        alignment=None
        if not versus
        else align(design, recording.design_of(versus), tuning, design.condition),
        recording=recording,
        labels=labels,
        sources=sources,
        trial_counts=trials,
    )


def task_variables(design: Design, bins: int | None) -> pd.DataFrame:
    """Conditions x variables: each level as text, in order. Binning makes some rows equal."""
    if bins is not None and not (isinstance(bins, Integral) and bins >= 2):
        raise InputError(f"`bins` needs 2 or more, and has {bins}.")
    return pd.DataFrame(
        {
            variable.name: _levels(variable, bins)[design.cells[:, index]]
            for index, variable in enumerate(design.variables)
        }
    )


def _scores(tuning: TuningModularity, cinfom: float, cinfom_shuffled: float) -> dict[str, Any]:
    """The fields of a `Population`."""
    neurons = tuning.to_frame()
    return {
        "score": tuning.score,
        "interval": tuning.interval,
        "additive_score": tuning.additive_score,
        "additive_interval": tuning.additive_interval,
        "kinds": tuning.kinds,
        "reference": tuning.reference,
        "drift": tuning.drift,
        "neurons_used": int(tuning.used.sum()),
        "neurons_total": len(neurons),
        "neurons_left_out": neurons["status"][neurons["status"] != USED].value_counts().to_dict(),
        "trials_per_neuron": _extremes(neurons["trials"]),
        "bootstrap_draws_skipped": tuning.draws_skipped,
        "cinfom": cinfom,
        "cinfom_shuffled": cinfom_shuffled,
        "tuning": tuning,
    }


def _prediction(design: Design) -> tuple[dict[str, str | None], Hypothesis | None]:
    """What `predict` says. A design past the theory's limits can still be measured."""
    try:
        found = forecast(design)
    except InputError as error:
        return {"verdict": None, "summary": f"None. {error}"}, None
    return {"verdict": found.verdict, "summary": found.summary}, found.hypothesis


def _extremes(counts: pd.Series) -> tuple[int, int]:
    return int(counts.min()), int(counts.max())


def _levels(variable: Variable, bins: int | None) -> pd.Categorical:
    """The name of each level, or of the bin that it falls in."""
    names = [variable.label(level) for level in range(len(variable.levels))]
    if bins is not None and variable.kind != "categorical" and len(names) > bins:
        middles = (variable.counts.cumsum() - variable.counts / 2) / variable.counts.sum()
        spans = pd.Series(names).groupby(np.floor(middles * bins))
        names = list(spans.transform("first") + " to " + spans.transform("last"))
    return pd.Categorical(names, categories=list(dict.fromkeys(names)))


def _refuse_unscorable(trials: pd.Series) -> None:
    """The metrics refuse these too, but can't name `measure`'s arguments."""
    if trials.max() == 1:
        raise InputError(
            f"Each of the {len(trials):,} conditions has one trial, and telling tuning from noise "
            "needs repeats. Group numeric variables with `bins=4`, say, or use the linear score "
            "neuropriors.metrics.linear_cinfom, which needs none."
        )
    levels = trials.index.to_frame(index=False)
    for name in levels:
        if not levels.drop(columns=name).duplicated().any():
            raise InputError(
                f"{name!r} is determined by the other variables: no two conditions differ in it "
                "alone, so tuning to it can't be told from tuning to them. Leave it out of "
                "`variables` or, if variables are continuous, group them with `bins`."
            )


def _members(labels: list[str] | None) -> dict[str, Array]:
    """The positions of each group's neurons."""
    if labels is None:
        return {}
    members = pd.Series(labels).groupby(np.array(labels)).indices
    if len(members) > MAX_GROUPS:
        raise InputError(
            f"`by` makes {len(members):,} groups, and the limit is {MAX_GROUPS}. "
            "Choose a label that many neurons share, such as their area."
        )
    return members


def _doubts(
    whole: TuningModularity, groups: dict[str, TuningModularity], trials: pd.Series
) -> Iterator[str]:
    if (single := (trials == 1).sum()) > len(trials) / 2:
        yield (
            f"{single:,} of {len(trials):,} conditions have one trial, so tuning is hard to "
            "detect. `bins` groups numeric variables into fewer levels."
        )
    yield from whole.notes
    labels_of: dict[str, list[str]] = {}
    for label, group in groups.items():
        for note in group.score_notes:
            labels_of.setdefault(note, []).append(repr(label))
    for note, labels in labels_of.items():
        yield f"In {', '.join(labels)}: {note}"


def _correlated_bins(design: Design, sources: pd.DataFrame) -> Iterator[str]:
    correlations = sources.apply(lambda column: column.cat.codes).corr().abs()
    for variable in design.variables:
        others = correlations[variable.name].drop(variable.name)
        is_binned = sources[variable.name].nunique() < len(variable.levels)
        if is_binned and others.max() > CORRELATED_BINS:
            yield (
                f"{variable.name!r} is binned and correlates with {others.idxmax()!r}, which gets "
                "credit for what it does within a bin, so modular neurons score too low. Raise "
                "`bins` as far as the trials allow."
            )


def _unequal_signal(comparisons: list[Comparison]) -> Iterator[str]:
    for each in comparisons:
        if each.signal_could_explain and each.interval[0] > 0:
            yield (
                f"Unequal signal could explain why {each.groups[0]!r} scores above "
                f"{each.groups[1]!r}: the difference is within the bias that weak tuning can cause."
            )


def _single_sessions(
    comparisons: list[Comparison], groups: dict[str, TuningModularity]
) -> Iterator[str]:
    sessions = {label: set(each.population.sessions[each.used]) for label, each in groups.items()}
    for each in comparisons:
        first, second = (sessions[label] for label in each.groups)
        if each.interval[0] > 0 and first != second and min(len(first), len(second)) == 1:
            yield (
                f"A difference between sessions could explain why {each.groups[0]!r} scores above "
                f"{each.groups[1]!r}: the used neurons of one of them all come from one session."
            )
