"""A measurement as the terminal shows it: a short answer, then any table."""

from collections.abc import Iterator

import pandas as pd

from neuropriors.analysis.methods import difference_text, p_text, span
from neuropriors.analysis.result import Measurement, TimeCourse
from neuropriors.cli.terminal import short_answer, with_flags
from neuropriors.metrics.estimator import TUNED

MAX_PAIRS = 6


def report(found: Measurement, verbose: bool) -> str:
    """The answer, its tables and, if `verbose`, the neurons and samples behind it."""
    lines = _tasks(found) if found.tasks else [*_scores(found), *_theory(found)]
    blocks = [short_answer(lines, found.notes, verbose)]
    if found.groups or found.tasks:
        blocks.append([_table(Measurement.to_frame(found))])
    if isinstance(found, TimeCourse):
        windows = found.to_frame()
        blocks.append([_table(windows[windows["score"].notna() | ~windows["start"].duplicated()])])
    blocks.append(list(_comparisons(found)))
    if verbose:
        blocks += [list(_details(found)), list(_data(found))]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def _scores(found: Measurement) -> Iterator[str]:
    if not found.tuning.is_fitted.any():
        yield f"No score: every neuron is left out ({found.reason})."
    elif found.score is None:
        yield f"No score: {found.reason}."
    else:
        yield (
            f"Modularity is {found.score:.2f} (95% interval {span(found.interval)}, over "
            f"{found.interval_over}); 0 is evenly mixed and 1 is modular."
        )
        line = (
            f"Rotated at random, these neurons would score {found.reference['rotated']:.2f} "
            f"({p_text(found.rotated_p or 0)})."
        )
        if found.segregation is not None:
            line += f" Segregation is {found.segregation:.2f} ({span(found.segregation_interval)})."
        yield line
    recording = found.recording
    samples = f"{len(recording.design.rows):,} {'samples' if recording.in_time else 'trials'}"
    line = f"{found.neurons_used:,} of {found.neurons_total:,} neurons are tuned, on {samples}."
    if shares := found.variable_shares:
        line += f" Main effects: {', '.join(f'{name} {own:.0%}' for name, own in shares.items())}."
    if found.interaction_share is not None:
        line += f" Interactions hold {found.interaction_share:.0%} of the tuning."
    if found.tuning.is_fitted.any():
        yield line
    yield from _asked_for(found)


def _asked_for(found: Measurement) -> Iterator[str]:
    if found.cinfom is not None:
        yield f"CInfoM is {found.cinfom:.2f}, and {found.cinfom_shuffled:.2f} with shuffled labels."
    if found.change_p is not None:
        yield f"Test of a change in score over the windows: {p_text(found.change_p)}."
    if found.alignment:
        yield found.alignment["summary"]


def _theory(found: Measurement) -> Iterator[str]:
    yield f"Prediction. {with_flags(found.prediction['summary'] or '')}"
    if found.score is not None and found.theory["finding"]:
        yield found.theory["summary"]


def _tasks(found: Measurement) -> list[str]:
    """Two tasks in words. More are left to the table."""
    if len(tasks := found.tasks or {}) > 2:
        return [f"Each of the {len(tasks)} tasks is scored, and held against its own design."]
    lines = []
    for name, each in tasks.items():
        lines += [f"Task {name}. {next(_scores(each))}", f"  {list(_theory(each))[-1]}"]
        lines += [f"  {line}" for line in _asked_for(each)]
    return lines + [f"{difference_text(p['tasks'], p)}." for p in found.task_comparisons or []]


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


def _comparisons(found: Measurement) -> Iterator[str]:
    """Every pair of groups if they are few, and otherwise those that differ."""
    if pairs := found.comparisons:
        differing = [pair for pair in pairs if pair["interval"][0] > 0]
        yield f"Pairs that differ, allowing for their number: {len(differing):,} of {len(pairs):,}."
        for pair in pairs if len(pairs) <= MAX_PAIRS else differing:
            yield f"  {difference_text(pair['groups'], pair)}"
    if found.tasks and len(found.tasks) > 2:
        yield from (difference_text(pair["tasks"], pair) for pair in found.task_comparisons or [])
    for label, each in found.groups.items():
        if each.change_p is not None and each.change_p < 0.05:
            yield f"The score of {label} changes over the windows ({p_text(each.change_p)})."


def _details(found: Measurement) -> Iterator[str]:
    if (additive := found.additive_score) is not None:
        yield f"Main effects alone score {additive:.2f} ({span(found.additive_interval)})."
    for label, each in found.groups.items():
        yield f"{label or '(none)'}. {each.theory['summary']}"
    for name, task in (found.tasks or {}).items():
        yield " ".join([f"Task {name}.", *_scores(task), *_theory(task)])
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
