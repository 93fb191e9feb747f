"""A measurement's results in sentences, which the terminal and methods.md share."""

from collections.abc import Iterable, Iterator
from typing import Any

from neuropriors.analysis.result import Measurement

MAX_PAIRS = 6


def score_lines(found: Measurement) -> Iterator[str]:
    """One task's score, what to compare it with, and the tuning that it rests on."""
    if not (tested := int(found.tuning.is_fitted.sum())):
        yield f"No score: every neuron is left out ({found.reason})."
        return
    if found.score is None:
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
    able = "" if tested == found.neurons_total else f" ({tested:,} could be tested)"
    line = (
        f"{found.neurons_used:,} of {found.neurons_total:,} neurons are tuned{able}, on {samples}."
    )
    if shares := found.variable_shares:
        line += f" Main effects: {', '.join(f'{name} {own:.0%}' for name, own in shares.items())}."
    if found.interaction_share is not None:
        line += f" Interactions hold {found.interaction_share:.0%} of the tuning."
    yield line


def artefact_lines(found: Measurement) -> Iterator[str]:
    """Any change that the estimator made to the activity."""
    if (counts := found.tuning.artefacts).any():
        neurons = (counts > 0).sum()
        yield f"Outlying values were clipped: {counts.sum():,}, in {neurons:,} of the neurons."


def requested_lines(found: Measurement) -> Iterator[str]:
    """What `cinfom`, `step` and `versus` add."""
    if found.cinfom is not None:
        yield f"CInfoM is {found.cinfom:.2f}, and {found.cinfom_shuffled:.2f} with shuffled labels."
    if found.change_p is not None:
        yield f"Test of a change in score over the windows: {p_text(found.change_p)}."
    if found.alignment:
        yield found.alignment["summary"]


def group_lines(found: Measurement) -> Iterator[str]:
    """Every pair of groups if they are few, and otherwise those that differ; and any change."""
    if pairs := found.comparisons:
        differing = [pair for pair in pairs if pair["interval"][0] > 0]
        yield f"Pairs that differ, allowing for their number: {len(differing):,} of {len(pairs):,}."
        yield from map(difference_line, pairs if len(pairs) <= MAX_PAIRS else differing)
    for label, each in found.groups.items():
        if each.change_p is not None and each.change_p < 0.05:
            yield f"The score of {label} changes over the windows ({p_text(each.change_p)})."


def difference_line(pair: dict[str, Any]) -> str:
    """One comparison of groups or of tasks."""
    text = " less ".join(name or "(none)" for name in pair.get("groups") or pair["tasks"])
    if pair["difference"] is None:
        return f"{text}: not compared, for want of a score."
    text += f": {pair['difference']:z.2f} ({span(pair['interval'])}), {p_text(pair['p_value'])}"
    if pair.get("paired"):
        text += ", paired by neuron"
    if pair.get("predicted") is not None:
        text += f", where the theory predicts {pair['predicted']:z.2f}"
    return f"{text}."


def span(interval: Iterable[float] | None) -> str:
    """An interval in words."""
    return "none" if interval is None else " to ".join(f"{end:z.2f}" for end in interval)


def p_text(p_value: float) -> str:
    """A p-value as a paper gives it."""
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"
