"""A measurement in sentences."""

from math import prod
from typing import Any

import pandas as pd

from neuropriors.analysis.result import Measurement, Population
from neuropriors.cli.terminal import worded
from neuropriors.metrics.tuning_modularity import USED

MAX_GRID_SIDE = 12
MAX_PAIRS = 6


def report(found: Measurement) -> str:
    """The score and what to compare it with, then the neurons and trials behind it."""
    design = found.recording.design
    lines = [
        *_score(found),
        f"The paper's CInfoM is {found.cinfom:.2f}, and {found.cinfom_shuffled:.2f} with shuffled "
        "labels. Noise moves it, so don't read it alone.",
        f"Prediction for this design. {found.prediction['summary']}",
        found.theory["summary"],
        "",
        *([*_alignment(found.alignment), ""] if found.alignment else []),
        *([_groups(found), ""] if found.groups else []),
        *([*_comparisons(found.comparisons), ""] if found.comparisons else []),
        *_neurons(found.tuning.to_frame()),
        "",
        f"{design.table}: {found.rows_used:,} rows used; "
        f"{design.dropped:,} dropped for a missing value.",
        *(f"  {variable.name}: {variable.describe()}" for variable in design.variables),
        *_trials(found.trial_counts),
        *worded(found.notes),
    ]
    return "\n".join(lines)


def _score(found: Population) -> list[str]:
    if found.interval is None:
        if found.drift == "confounded":
            return [
                "No score: drift across blocks of trials can't be told from tuning (see below)."
            ]
        return ["No score: no neuron is detectably tuned to any one of the variables."]
    modular, mixed, rotated = (_number(found.reference[n]) for n in ("modular", "mixed", "rotated"))
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in found.kinds.items())
    additive = "No neuron has a detectable main effect."
    if found.additive_interval is not None:
        additive = (
            f"On main effects alone it is {_number(found.additive_score)} "
            f"({_span(found.additive_interval)})."
        )
    return [
        f"Tuning modularity is {_number(found.score)} (95% interval {_span(found.interval)}); "
        "0 is evenly mixed and 1 is modular.",
        f"{additive} Of the used neurons: {kinds}.",
        f"With these trials and this signal, modular neurons would score {modular} "
        f"and evenly mixed ones {mixed}.",
        f"Rotated at random, these neurons would score {rotated}.",
    ]


def _groups(found: Measurement) -> str:
    rows = [
        {
            "group": label or "(none)",
            "score": _number(each.score),
            "interval": _span(each.interval),
            "additive": _number(each.additive_score),
            **{name: _number(value) for name, value in each.reference.items()},
            "used": f"{each.neurons_used:,} of {each.neurons_total:,}",
            "CInfoM": _number(each.cinfom),
            "shuffled": _number(each.cinfom_shuffled),
            "theory": each.theory["agreement"] or "none",
        }
        for label, each in found.ranked_groups()
    ]
    return pd.DataFrame(rows).to_string(index=False)


def _alignment(alignment: dict[str, Any]) -> list[str]:
    lines = [f"{alignment['summary']} An alignment of 1 is a variable a neuron, and 0 is chance."]
    for each in alignment["variables"], alignment["versus"]:
        names = ", ".join(each["names"])
        lines += [
            f"  {names}: {_number(each['alignment'])} ({_span(each['interval'])})",
            f"    For these the theory says {each['verdict']}, saving {each['energy_saving']:.1%}.",
        ]
        if expected := each["expected"]:
            first, second = map(_number, expected.values())
            lines[-1] += (
                f" Its code would align {first} with the first set and {second} with the second."
            )
    return lines


def _comparisons(comparisons: list[dict[str, Any]]) -> list[str]:
    """Every pair if they are few, and otherwise those that differ."""
    differing = [each for each in comparisons if each["interval"][0] > 0]
    lines = [
        f"Pairs of groups that differ, allowing for their number: {len(differing):,} of "
        f"{len(comparisons):,}."
    ]
    for each in comparisons if len(comparisons) <= MAX_PAIRS else differing:
        first, second = (label or "(none)" for label in each["groups"])
        p_value = "< 0.001" if each["p_value"] < 0.001 else f"= {each['p_value']:.2g}"
        lines.append(
            f"  {first} less {second}: {each['difference']:.2f} ({_span(each['interval'])}), "
            f"p {p_value}"
        )
    return lines


def _neurons(neurons: pd.DataFrame) -> list[str]:
    used, trials = neurons["status"] == USED, neurons["trials"]
    lines = [
        f"{used.sum():,} of {len(neurons):,} neurons used, with {_range(trials)} trials each.",
        f"  read as neurons: {_some(neurons['neuron'])}",
    ]
    for variable, count in neurons["preferred"].value_counts().items():
        lines.append(f"  {count:,} used, tuned most to {variable}")
    for reason, names in neurons[~used].groupby("status")["neuron"]:
        lines.append(f"  {len(names):,} left out ({reason}): {_some(names)}")
    return lines


def _trials(trials: pd.Series) -> list[str]:
    sides = trials.index.levshape
    empty = prod(sides) - len(trials)
    lines = [
        f"{len(trials):,} conditions ({' x '.join(map(str, sides))} levels), with {_range(trials)} "
        f"trials each{f', and {empty:,} empty' if empty else ''}."
    ]
    if (empty or trials.nunique() > 1) and len(sides) == 2 and max(sides) <= MAX_GRID_SIDE:
        lines.append(trials.unstack(fill_value=0).to_string())
    return lines


def _number(value: float | None) -> str:
    return "none" if value is None else f"{value:.2f}"


def _span(interval: tuple[float, float] | None) -> str:
    return "none" if interval is None else f"{interval[0]:.2f} to {interval[1]:.2f}"


def _range(counts: pd.Series) -> str:
    return " to ".join(f"{count:,}" for count in sorted({counts.min(), counts.max()}))


def _some(names: pd.Series) -> str:
    """A few names, from both ends, where a column that is no neuron usually stands."""
    return ", ".join(names if len(names) <= 5 else [*names.iloc[:2], "...", *names.iloc[-2:]])
