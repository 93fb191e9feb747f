"""The figure of `measure`: each neuron's tuning, and the score between its references."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from neuropriors.metrics.tuning_modularity import TuningModularity
from neuropriors.plotting.theme import BLACK, COLOURS, GREEN, GREY, ORANGE, PALE, PURPLE
from neuropriors.recording.result import Measurement, Population

MAX_LABEL = 24  # characters


def draw_measurement(found: Measurement) -> Figure:
    """The whole figure."""
    populations = [("all neurons", found), *found.groups.items()]
    height = 0.8 + 0.22 * len(populations)
    figure = Figure(figsize=(6.4, 3 + height))
    rows = figure.add_gridspec(2, height_ratios=[3, height])
    top, bottom = figure.add_subfigure(rows[0]), figure.add_subfigure(rows[1])
    left, right = top.subplots(1, 2)
    _variances(left, found.tuning)
    _selectivities(right, found.tuning)
    _scores(bottom.subplots(), populations)
    return figure


def _variances(axes: Axes, tuning: TuningModularity) -> None:
    """The two variables that explain most."""
    pair = np.sort(np.argsort(np.nansum(tuning.matrix, axis=1))[-2:])
    for shown, colour, label in (~tuning.used, PALE, "left out"), (tuning.used, BLACK, "used"):
        points = tuning.matrix[pair][:, shown]
        axes.plot(*points, "o", color=colour, markersize=2.5, label=f"{label} ({shown.sum():,})")
    limits = min(axes.get_xlim() + axes.get_ylim()), max(axes.get_xlim() + axes.get_ylim())
    axes.plot(limits, limits, color=COLOURS["mixed"], linewidth=0.7, label="evenly mixed")
    x, y = (f"share of variance: {_short(tuning.sources[index])}" for index in pair)
    axes.set(xlabel=x, ylabel=y, xlim=limits, ylim=limits, aspect="equal")
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, columnspacing=0.8)


def _selectivities(axes: Axes, tuning: TuningModularity) -> None:
    axes.set(xlabel="selectivity, before correcting for noise", ylabel="neurons", xlim=(0, 1))
    neurons = tuning.to_frame()[tuning.used]
    if neurons.empty:
        axes.text(0.5, 0.5, "no neuron is detectably tuned", ha="center")
        return
    commonest = neurons["preferred"].value_counts().index[:3]
    stacks = [neurons["preferred"] == name for name in commonest]
    labels = [f"mostly {_short(name)}" for name in commonest]
    if (others := ~neurons["preferred"].isin(commonest)).any():
        stacks, labels = [*stacks, others], [*labels, "others"]
    values = [neurons["selectivity"][stack] for stack in stacks]
    colours = [GREEN, ORANGE, PURPLE, GREY][: len(stacks)]
    axes.hist(values, 10, range=(0, 1), stacked=True, color=colours, label=labels, rwidth=0.92)
    axes.locator_params(axis="y", integer=True)
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, columnspacing=0.8)


def _scores(axes: Axes, populations: list[tuple[str, Population]]) -> None:
    for row, (_, population) in enumerate(populations):
        tuning = population.tuning
        if tuning.score is None or tuning.interval is None:
            axes.text(0.5, row, "no score", color=GREY, ha="center", va="center")
            continue
        for name, value in tuning.reference.items():
            axes.plot(np.array(value, float), row, "|", color=COLOURS[name], markersize=9, mew=1.6)
        axes.plot(tuning.interval, [row, row], color=BLACK)
        axes.plot(tuning.score, row, "o", color=BLACK)
    axes.plot([], [], "o-", color=BLACK, label="score and 95% interval")
    for name in "mixed", "modular":
        axes.plot([], [], "|", color=COLOURS[name], markersize=9, mew=1.6, label=f"if {name}")
    axes.set_yticks(range(len(populations)), [_short(label) for label, _ in populations])
    axes.set(xlabel="tuning modularity", xlim=(-0.03, 1.03), ylim=(len(populations) - 0.5, -0.5))
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)


def _short(name: str) -> str:
    name = " ".join(name.split()) or "(none)"
    return name if len(name) <= MAX_LABEL else f"{name[: MAX_LABEL - 1]}…"
