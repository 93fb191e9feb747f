"""A measurement as the terminal shows it: a short answer, then any table."""

from collections.abc import Iterator

import pandas as pd

from neuropriors.analysis import wording
from neuropriors.analysis.result import Measurement
from neuropriors.analysis.wording import span
from neuropriors.cli.terminal import short_answer, with_flags
from neuropriors.metrics.estimator import TUNED


def report(found: Measurement, verbose: bool) -> str:
    """The answer, its tables and, if `verbose`, the neurons and samples behind it."""
    differences = list(map(wording.difference_line, found.task_comparisons or []))
    if found.tasks is None:
        lines = _answer(found)
    elif len(found.tasks) == 2:
        lines, differences = [*_briefly(found.tasks), *differences], []
    else:
        lines = [f"Each of the {len(found.tasks)} tasks is scored and held against its own design."]
    blocks = [short_answer(lines, found.notes, verbose)]
    if found.groups or found.tasks:
        blocks.append([_table(found.to_frame(windows=False))])
    if "start" in (windows := found.to_frame()):
        is_of_group = windows.filter(["task", "start"]).duplicated()
        blocks.append([_table(windows[windows["score"].notna() | ~is_of_group])])
    blocks.append(differences)
    for name, each in found.each_task.items():
        lines = [*wording.group_lines(each), *(_details(each) if verbose else [])]
        if name:
            lines = [*(_answer(each) if verbose else wording.requested_lines(each)), *lines]
        heading = [f"Task {name}."] if name and lines else []
        blocks += [[*heading, *lines], list(_data(each)) if verbose else []]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def _answer(found: Measurement) -> list[str]:
    lines = [*wording.score_lines(found), *wording.requested_lines(found)]
    lines.append(f"Prediction. {with_flags(found.prediction['summary'] or '')}")
    if found.score is not None and found.theory["finding"]:
        lines.append(found.theory["summary"])
    return lines


def _briefly(tasks: dict[str, Measurement]) -> Iterator[str]:
    for name, each in tasks.items():
        score, *_, theory = _answer(each)
        yield f"Task {name}. {score}"
        yield f"  {theory}"


def _table(frame: pd.DataFrame) -> str:
    def spans(low: str, high: str) -> list[str]:
        ends = frame[[low, high]].round(2).to_numpy()
        return ["none" if pd.isna(row[0]) else span(dict.fromkeys(row)) for row in ends]

    counts = zip(frame["neurons_used"], frame["neurons_total"], strict=True)
    table = frame.filter(["task", "start", "stop", "group", "score"]).assign(
        group=frame["group"].replace("", "(none)"),
        interval=spans("low", "high"),
        rotated=frame["rotated"],
        segregation=frame["segregation"],
        tuned=[f"{used:,} of {total:,}" for used, total in counts],
        expected=spans("expected_low", "expected_high"),
        finding=frame["finding"].fillna("none"),
    )
    seconds = dict.fromkeys(["start", "stop"], "{:g}".format)
    return table.to_string(index=False, formatters=seconds, float_format="%.2f", na_rep="none")


def _details(found: Measurement) -> Iterator[str]:
    if (additive := found.additive_score) is not None:
        yield f"Main effects alone score {additive:.2f} ({span(found.additive_interval)})."
    for label, each in found.groups.items():
        yield f"{label or '(none)'}. {each.theory['summary']}"
    for each in (found.alignment[key] for key in ("variables", "versus") if found.alignment):
        alignment = "none" if each["alignment"] is None else f"{each['alignment']:z.2f}"
        yield (
            f"Alignment with {', '.join(each['names'])}: {alignment} ({span(each['interval'])}), "
            f"where 0 is chance. For these the theory says {each['verdict']}."
        )


def _data(found: Measurement) -> Iterator[str]:
    design, neurons = found.recording.design, found.neuron_table()
    trials, each = _range(found.trials_per_neuron), _range(found.trials_per_condition)
    yield f"Read as neurons, with {trials} trials each: {_some(neurons['neuron'])}"
    for variable, count in neurons["preferred"].value_counts().items():
        yield f"  {count:,} tuned most to {variable}"
    for reason, names in neurons[neurons["status"] != TUNED].groupby("status")["neuron"]:
        yield f"  {len(names):,} with {reason!r}: {_some(names)}"
    yield (
        f"{design.table}: {found.rows_used:,} rows used, and {found.rows_dropped:,} dropped for a "
        f"missing value; {found.conditions:,} conditions, with {each} trials each."
    )
    yield from (f"  {variable.name}: {variable.describe()}" for variable in design.variables)


def _range(ends: tuple[int, int]) -> str:
    return " to ".join(f"{end:,}" for end in dict.fromkeys(ends))


def _some(names: pd.Series) -> str:
    """A few names, from both ends, where a column that is no neuron usually stands."""
    return ", ".join(names if len(names) <= 5 else [*names.iloc[:2], "...", *names.iloc[-2:]])
