"""A measurement as paragraphs for a paper: the method, this run's numbers, and the assumptions."""

import re
from collections.abc import Iterator
from typing import Any

from neuropriors.analysis import wording
from neuropriors.analysis.finding import MOST_INTERACTION
from neuropriors.analysis.forecast import listing
from neuropriors.analysis.result import Measurement
from neuropriors.data.selection import named_columns
from neuropriors.metrics.estimator import UNTUNED

MARKDOWN = r"([\\`*\[\]$~&]|<(?! )|(?<!\w)_|_(?!\w))"
SCORE = (
    "A neuron's squared selectivity is 0 if the variables explain equal variance, and 1 if one "
    "explains it all; an interaction is split evenly among its variables. The modularity score is "
    "its mean over neurons, corrected for noise, with weakly tuned neurons weighted less. "
    "Segregation is one less the cosine between two variables' variances over neurons."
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
    paragraphs = [
        " ".join([*_data(found, provenance), *_method(found, provenance["options"])]),
        *(" ".join(_results(name, own)) for name, own in found.each_task.items()),
        *map(wording.difference_line, found.task_comparisons or []),
        ASSUMPTIONS,
    ]
    # Every paragraph may hold a user's names, which are not Markdown.
    escaped = [re.sub(MARKDOWN, r"\\\1", each) for each in paragraphs]
    references = "".join(f"- {each}\n" for each in REFERENCES)
    return "\n\n".join(["# Methods", *escaped, "## References", references])


def _data(found: Measurement, provenance: dict[str, Any]) -> Iterator[str]:
    recording, fits = found.recording, [each.tuning for each in found.each_task.values()]
    sessions = len({session for own in fits for session in own.sessions})
    animals = len({animal for own in fits for animal in own.animals})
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
    tasks = found.each_task.values()
    covariates = named_columns(found.recording.table, options["covariates"])
    terms = ["their interactions"] if any(each.tuning.terms.interactions for each in tasks) else []
    terms += [f"the covariate {name}" for name, _ in covariates]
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
    if found.groups or found.tasks:
        yield "Comparisons and groups' findings are corrected for their number (Bonferroni)."
    if windows := max(len(each.windows or []) for each in tasks):
        yield f"We also scored {windows} consecutive windows, corrected for their number."
    if any(each.code for each in tasks):
        source = "a separate table" if options["design"] else "the whole table, before any filter"
        yield (
            "We computed the most energy-efficient nonnegative code (Dorrell et al., 2025) for "
            f"{'each task' if found.tasks else 'the design'} in {source}. "
            "A population counted as predicted if the interval of its gap from that code's score "
            f"lay within a margin, interactions held under {MOST_INTERACTION:.0%} of its tuning, "
            "and its score, or the signs of its weights, ruled out other codes."
        )


def _results(task: str, found: Measurement) -> Iterator[str]:
    if task:
        yield f"Task {task}, fitted on its own trials."
    yield from wording.artefact_lines(found)
    yield from wording.score_lines(found)
    for reason, count in found.neurons_left_out.items():
        if reason != UNTUNED:
            yield f"We could not test {count:,} of the {found.neurons_total:,} ({reason})."
    yield from wording.requested_lines(found)
    if found.theory["finding"]:
        yield f"Prediction. {found.prediction['summary']} {found.theory['summary']}"
    for label, each in found.groups.items():
        score = "no score"
        if each.score is not None:
            finding = f", {each.theory['finding']}" if each.theory["finding"] else ""
            score = f"{each.score:.2f} ({wording.span(each.interval)}){finding}"
        yield f"{label or '(none)'}: {score}."
    yield from wording.group_lines(found)
