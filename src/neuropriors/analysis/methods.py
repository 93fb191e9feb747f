"""A measurement as paragraphs for a paper: the method, this run's numbers, and the assumptions."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from neuropriors.analysis.finding import MOST_INTERACTION
from neuropriors.analysis.forecast import listing
from neuropriors.analysis.result import Measurement, PopulationScore, TimeCourse
from neuropriors.inputs import names_of
from neuropriors.metrics.estimator import UNTUNED

MARKDOWN = r"([\\`*\[\]$~&]|<(?! )|(?<!\w)_|_(?!\w))"
SCORE = (
    "A neuron's squared selectivity is 0 if the variables explain equal variance, and 1 if one "
    "explains it all; an interaction is split evenly among its variables. The modularity score is "
    "its mean over neurons, corrected for noise, with weakly tuned neurons weighted less."
)
ASSUMPTIONS = (
    "The method assumes that the neurons were not chosen for their tuning on these samples, that "
    "samples were not drawn afresh for each neuron, and that each unit is one neuron. Tuning to a "
    "variable that was not listed is credited to those that correlate with it. The prediction "
    "assumes a linear, nonnegative code of exactly these variables, over the range and frequencies "
    "in the design, with the least squared activity and weights that allow exact decoding."
)
REFERENCES = (
    "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a practical and "
    "powerful approach to multiple testing. J R Stat Soc B 57:289-300.",
    "Dorrell W, Hsu K, et al. (2025). Range, not independence, drives modularity in biologically "
    "inspired representations. ICLR. arXiv:2410.06232.",
    "Wood SN (2003). Thin plate regression splines. J R Stat Soc B 65:95-114.",
)


def methods_text(found: Measurement) -> str:
    """methods.md."""
    provenance = found.provenance or {}
    tasks = (found.tasks or {}).items()
    paragraphs = [
        " ".join([*_data(found, provenance), *_method(found, provenance["options"])]),
        *(" ".join([f"Task {name}.", *_results(own)]) for name, own in tasks),
        " ".join([*(["The tasks together."] if tasks else []), *_results(found)]),
        ASSUMPTIONS,
    ]
    # Every paragraph may hold a user's names, which are not Markdown.
    escaped = [re.sub(MARKDOWN, r"\\\1", each) for each in paragraphs]
    references = "".join(f"- {each}\n" for each in REFERENCES)
    return "\n\n".join(["# Methods", *escaped, "## References", references])


def span(interval: Iterable[float] | None) -> str:
    """An interval in words."""
    return "none" if interval is None else " to ".join(f"{end:z.2f}" for end in interval)


def p_text(p_value: float) -> str:
    """A p-value as a paper gives it."""
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"


def difference_text(names: Iterable[str], pair: dict[str, Any]) -> str:
    """One comparison of groups or of tasks."""
    text = " less ".join(name or "(none)" for name in names)
    if pair["difference"] is None:
        return f"{text}: not compared, for want of a score"
    text += f": {pair['difference']:z.2f} ({span(pair['interval'])}), {p_text(pair['p_value'])}"
    if pair.get("paired"):
        text += ", paired by neuron"
    if pair.get("predicted") is not None:
        text += f", where the theory predicts {pair['predicted']:z.2f}"
    return text


def _data(found: Measurement, provenance: dict[str, Any]) -> Iterator[str]:
    recording = found.recording
    sessions, animals = (len(set(each)) for each in (found.tuning.sessions, found.tuning.animals))
    source = "one session" if sessions == 1 else f"{sessions:,} sessions"
    source += f" in {animals} animals" if animals > 1 else ""
    samples = "samples of behaviour" if recording.in_time else "trials"
    if filters := [f"{f.column} {f.relation} {f.value}" for f in recording.selection.filters]:
        samples += f" with {', '.join(filters)}"
    yield (
        f"We analysed {found.neurons_total:,} neurons from {source}, on "
        f"{len(recording.design.rows):,} {samples}, using neuropriors {provenance['version']} "
        f"(seed {provenance['seed']})."
    )
    if excluded := [f"{count:,} ({why})" for why, count in recording.excluded.items()]:
        yield f"Before that we excluded these units: {', '.join(excluded)}."
    if recording.windows is not None:
        (start, stop), event = recording.windows[0], recording.options["align"] or "the first bin"
        yield f"Activity was taken from {start:g} to {stop:g} s after {event}."


def _method(found: Measurement, options: dict[str, Any]) -> Iterator[str]:
    variables = "; ".join(f"{name}, {own['kind']}" for name, own in found.variables.items())
    terms = ["their interactions"] if found.tuning.terms.interactions else []
    terms += [f"the covariate {name}" for name in names_of(options["covariates"])]
    terms += [] if options["interleaved"] else ["slow drift"]
    others = f", and with terms for {listing(terms)}" if terms else ""
    noise = "noise with the neuron's own autocorrelation"
    if options["interleaved"]:
        noise = "independent noise, as the trials were interleaved"
    yield (
        f"Each neuron was fitted by least squares with a curve for each variable ({variables})"
        f"{others}. A curve had a value for each level, or if smooth was a thin-plate "
        f"regression spline (Wood, 2003). Tuning was tested against {noise}, at a false discovery "
        "rate of 1% (Benjamini and Hochberg, 1995)."
    )
    yield SCORE
    yield f"Intervals are 95%, over {found.interval_over}."
    if found.groups or found.tasks:
        yield "Comparisons and groups' findings are corrected for their number (Bonferroni)."
    if isinstance(found, TimeCourse):
        yield f"We also scored {len(found.windows)} consecutive windows, corrected in the same way."
    if found.code or found.tasks:
        source = "a separate table" if options["design"] else "the whole table, before any filter"
        yield (
            "We computed the most energy-efficient nonnegative code (Dorrell et al., 2025) for "
            f"{'each task' if found.tasks else 'the design'} in {source}. "
            "A population counted as predicted if the interval of its gap from that code's score "
            f"lay within a margin, interactions held under {MOST_INTERACTION:.0%} of its tuning, "
            "and its score, or the signs of its weights, ruled out other codes."
        )


def _results(found: Measurement) -> Iterator[str]:
    if tested := int(found.tuning.is_fitted.sum()):
        yield f"Of the {tested:,} neurons that could be tested, {found.neurons_used:,} were tuned."
    for reason, count in found.neurons_left_out.items():
        if reason != UNTUNED:
            yield f"We could not test {count:,} of the {found.neurons_total:,} ({reason})."
    if found.score is None:
        yield f"There was no score: {found.reason}."
    else:
        yield (
            f"The score was {_score(found)}, against {found.reference['rotated']:.2f} for random "
            f"rotations of the same neurons ({p_text(found.rotated_p or 0)})."
        )
    if found.segregation is not None:
        yield (
            "Segregation, one less the cosine between two variables' variances over neurons, was "
            f"{found.segregation:.2f} ({span(found.segregation_interval)})."
        )
    if found.interaction_share is not None:
        yield f"Interactions held {found.interaction_share:.0%} of the tuning."
    if found.cinfom is not None:
        yield f"CInfoM was {found.cinfom:.2f}, and {found.cinfom_shuffled:.2f} on shuffled trials."
    if found.change_p is not None:
        yield f"The test of a change in score over the windows gave {p_text(found.change_p)}."
    if found.theory["finding"]:
        yield f"Prediction. {found.prediction['summary']} {found.theory['summary']}"
    if found.alignment:
        yield found.alignment["summary"]
    for label, each in found.groups.items():
        finding = f", {each.theory['finding']}" if each.theory["finding"] else ""
        score = "no score" if each.score is None else _score(each) + finding
        yield f"{label or '(none)'}: {score}."
    differing = [pair for pair in found.comparisons if pair["interval"][0] > 0]
    if found.comparisons:
        yield f"Of {len(found.comparisons):,} pairs of groups, {len(differing):,} differed."
    yield from (f"{difference_text(pair['groups'], pair)}." for pair in differing)
    yield from (f"{difference_text(p['tasks'], p)}." for p in found.task_comparisons or [])


def _score(found: PopulationScore) -> str:
    return f"{found.score:.2f} ({span(found.interval)})"
