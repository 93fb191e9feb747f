"""Everything that `measure` finds out about a recording."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.errors import InputError
from neuropriors.io.design import Design
from neuropriors.io.recording import Recording
from neuropriors.io.variables import Variable
from neuropriors.metrics.recorded_cinfom import recorded_cinfom
from neuropriors.metrics.tuning_modularity import TuningModularity, tuning_modularity

MAX_GROUPS = 100
FEW_NEURONS = 10


@dataclass(frozen=True, eq=False)
class Population:
    """The scores of one set of neurons."""

    tuning: TuningModularity
    cinfom: float
    cinfom_shuffled: float


@dataclass(frozen=True, eq=False)
class Measurement:
    """The scores of all the neurons and of each group, and the trials that they rest on."""

    whole: Population
    groups: dict[str, Population]
    trials: pd.Series  # the number in each condition, indexed by the variables' levels
    notes: list[str]


def task_variables(design: Design, bins: int | None) -> pd.DataFrame:
    """Conditions x variables: each level as text, in order. Binning makes some rows equal."""
    if bins is not None and bins < 2:
        raise InputError(f"--bins needs 2 or more, and has {bins}.")
    return pd.DataFrame(
        {
            variable.name: _levels(variable, bins)[design.cells[:, index]]
            for index, variable in enumerate(design.variables)
        }
    )


def measure(recording: Recording, conditions: pd.DataFrame) -> Measurement:
    """Score the recording, whose conditions are the rows of `conditions`."""
    sources = conditions.iloc[recording.condition]
    trials = sources.groupby(list(sources.columns)).size()
    _refuse_unscorable(trials)
    members = _members(recording.labels)
    activity = pd.DataFrame(recording.activity, columns=recording.neurons, copy=False)

    score = partial(tuning_modularity, sources=sources, progress=True)
    tuning, terms = score(activity), recorded_cinfom(activity, sources, progress=True)
    groups = {
        label: Population(score(activity.iloc[:, own]), *terms.scores(own))
        for label, own in members.items()
    }
    whole = Population(tuning, *terms.scores())
    notes = recording.notes + _doubts([whole, *groups.values()], trials)
    return Measurement(whole, groups, trials, notes)


def _levels(variable: Variable, bins: int | None) -> pd.Categorical:
    """The name of each level, or of the bin that it falls in."""
    names = [variable.label(level) for level in range(len(variable.levels))]
    if bins is not None and variable.kind != "categorical" and len(names) > bins:
        middles = (variable.counts.cumsum() - variable.counts / 2) / variable.counts.sum()
        spans = pd.Series(names).groupby(np.floor(middles * bins))
        names = list(spans.transform("first") + " to " + spans.transform("last"))
    return pd.Categorical(names, categories=list(dict.fromkeys(names)))


def _refuse_unscorable(trials: pd.Series) -> None:
    """The metrics refuse these too, but can't name the command's options."""
    if trials.max() == 1:
        raise InputError(
            f"Each of the {len(trials):,} conditions has one trial, and telling tuning from noise "
            "needs repeats. Group numeric variables with --bins 4, say, or use the linear score "
            "neuropriors.metrics.linear_cinfom, which needs none."
        )
    levels = trials.index.to_frame(index=False)
    for name in levels:
        if not levels.drop(columns=name).duplicated().any():
            raise InputError(
                f"{name!r} is determined by the other variables: no two conditions differ in it "
                "alone, so tuning to it can't be told from tuning to them. Leave it out of --vars "
                "or, if variables are continuous, group them with --bins."
            )


def _members(labels: list[str] | None) -> dict[str, Array]:
    """The positions of each group's neurons."""
    if labels is None:
        return {}
    members = pd.Series(labels).groupby(np.array(labels)).indices
    if len(members) > MAX_GROUPS:
        raise InputError(
            f"--by makes {len(members):,} groups, and the limit is {MAX_GROUPS}. "
            "Choose a label that many neurons share, such as their area."
        )
    return members


def _doubts(populations: list[Population], trials: pd.Series) -> list[str]:
    notes = []
    if (single := (trials == 1).sum()) > len(trials) / 2:
        notes.append(
            f"{single:,} of {len(trials):,} conditions have one trial, so tuning is hard to "
            "detect. --bins groups numeric variables into fewer levels."
        )
    if any(0 < each.tuning.used.sum() < FEW_NEURONS for each in populations):
        notes.append(f"An interval that rests on fewer than {FEW_NEURONS} neurons is unreliable.")
    if skipped := sum(each.tuning.draws_skipped for each in populations):
        notes.append(f"{skipped:,} bootstrap draws held no tuned neuron and were skipped.")
    return notes
