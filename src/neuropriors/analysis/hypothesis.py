"""What the theory says of a recording's variables, in the world that the animal met."""

from dataclasses import dataclass, replace
from typing import Any

from neuropriors.analysis.forecast import Forecast, forecast
from neuropriors.analysis.predicted_code import PredictedCode
from neuropriors.data.design import Design
from neuropriors.data.recording import RecordingData
from neuropriors.data.selection import Selection, Variables, read_design, read_trials
from neuropriors.errors import InputError, did_you_mean


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """Variables on the samples, and their optimal code. Without one, `summary` says why."""

    samples: Design
    summary: str
    verdict: str | None = None
    energy_saving: float | None = None
    code: PredictedCode | None = None


def hypothesis(recording: RecordingData, where: dict[str, str], named: Any = None) -> Hypothesis:
    """For the task that `where` picks, from the whole table or from a `named` design."""
    samples, code = recording.design, None
    if named is not None:
        found = _named_forecast(named, recording, where)
    else:
        try:
            found = forecast(recording.unfiltered_design(where))
        except InputError as error:  # a design that the theory can't solve is still measured
            advice = "Or name the trials with `design`."
            return Hypothesis(samples, f"None for the whole table. {error} {advice}")
    if found.verdict != "undecided":
        code = PredictedCode.of(found.design, found.encoder, samples)
    return Hypothesis(samples, found.summary, found.verdict, found.energy_saving, code)


def rival(recording: RecordingData, where: dict[str, str], variables: Variables) -> Hypothesis:
    """The same for another set of variables."""
    if len(variables) < 2:
        raise InputError("`versus` needs 2 or more variables.")
    design = replace(recording.design_of(variables), rows=recording.design.rows)
    selection = replace(recording.selection, variables=variables)
    return hypothesis(replace(recording, selection=selection, design=design), where)


def _named_forecast(named: Any, recording: RecordingData, where: dict[str, str]) -> Forecast:
    """For the user's own table of trials, read as the recording's was. It may name tasks too."""
    variables = recording.design.variables
    if isinstance(named, Forecast):
        found = named
        if where and named.tasks:
            (task,) = where.values()
            if task not in named.tasks:
                raise InputError(f"`design` has no such task. {did_you_mean(task, named.tasks)}")
            found = named.tasks[task]
        both = found.design.variables, variables
        if len({tuple((each.name, each.kind, each.period) for each in own) for own in both}) > 1:
            raise InputError("`design` needs the recording's variables, in the same order.")
        return found
    columns = {each.name: list(each.columns) for each in variables}
    selection = Selection.of(
        columns,
        categorical=[each.name for each in variables if each.kind == "categorical"],
        circular={each.name: each.period for each in variables if each.period},
        missing=recording.selection.missing,
        accept=recording.selection.accept,
    )
    table = read_trials(named, selection)
    table = table.filled({k: v for k, v in recording.selection.fill.items() if table.has(k)})
    filters = Selection.of((), where={k: v for k, v in where.items() if table.has(k)}).filters
    return forecast(read_design(table, replace(selection, filters=filters)))
