"""The figure of `measure`: each group's score and kinds of neuron, and an example of each kind."""

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from neuropriors.analysis.result import Measurement, Population
from neuropriors.metrics.kinds import KINDS
from neuropriors.plotting.theme import BLACK, COLOURS, GREEN, GREY, ORANGE, PURPLE, SKY, footnote

MAX_LABEL = 24  # characters
MAX_NAMED_LEVELS = 8
REFERENCES = {
    "mixed": ("if evenly mixed", COLOURS["mixed"]),
    "modular": ("if modular", COLOURS["modular"]),
    "rotated": ("if rotated", GREEN),
}
KIND_COLOURS = dict(zip(KINDS, (SKY, ORANGE, PURPLE), strict=True))


def draw_measurement(found: Measurement) -> Figure:
    """The whole figure."""
    populations = [("all neurons", found), *found.ranked_groups()]
    examples = example_neurons(found.tuning.to_frame())
    heights = [1.1 + 0.26 * len(populations), 2.5][: 1 + (not examples.empty)]
    figure = Figure(figsize=(7.2, sum(heights)))
    rows = figure.add_gridspec(len(heights), height_ratios=heights)
    scores, kinds = figure.add_subfigure(rows[0]).subplots(1, 2, sharey=True, width_ratios=[2, 1])
    _scores(scores, populations)
    _kinds(kinds, populations)
    if not examples.empty:
        bottom = figure.add_subfigure(rows[1])
        for column, (_, neuron) in enumerate(examples.iterrows(), start=1):
            _tuning_curves(bottom.add_subplot(1, len(KINDS), column), found, neuron)
        footnote(
            bottom,
            "Each example is the used neuron of median signal in its kind, against the two "
            "variables that explain most of it. Mean and standard error over trials, as recorded.",
        )
    return figure


def example_neurons(neurons: pd.DataFrame) -> pd.DataFrame:
    """The row of the neuron with the median signal in each kind that has any."""
    ranked = neurons.sort_values(["signal", "neuron"])
    of_kind = [ranked.index[ranked["kind"] == kind] for kind in KINDS]
    return neurons.loc[[each[len(each) // 2] for each in of_kind if len(each)]]


def _scores(axes: Axes, populations: list[tuple[str, Population]]) -> None:
    rows = np.arange(len(populations))
    table = pd.concat([Population.to_frame(each) for _, each in populations])
    for name, (label, colour) in REFERENCES.items():
        axes.plot(table[name], rows, "|", color=colour, markersize=11, mew=1.5, label=label)
    errors = table["score"] - table["low"], table["high"] - table["score"]
    axes.errorbar(
        table["score"], rows, xerr=errors, fmt="o", color=BLACK, label="score, 95% interval"
    )
    axes.plot(table["additive_score"], rows + 0.27, "^", color=GREY, label="main effects alone")
    for row in rows[table["score"].isna()]:
        axes.text(0.5, row, "no score", color=GREY, ha="center", va="center")
    names = [
        f"{_short(label)} ({each.neurons_used:,} of {each.neurons_total:,})"
        for label, each in populations
    ]
    axes.set_yticks(rows, names)
    axes.set(xlabel="tuning modularity", xlim=(-0.03, 1.03), ylim=(len(rows) - 0.4, -0.6))
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3, columnspacing=1)


def _kinds(axes: Axes, populations: list[tuple[str, Population]]) -> None:
    counts = pd.DataFrame([each.kinds for _, each in populations])
    shares = counts.div(counts.sum(axis=1).clip(lower=1), axis=0)
    starts = shares.cumsum(axis=1) - shares
    for kind, colour in KIND_COLOURS.items():
        bars = axes.barh(counts.index, shares[kind], 0.7, starts[kind], color=colour, label=kind)
        labels = counts[kind].map("{:,}".format).where(shares[kind] > 0.1, "")
        axes.bar_label(bars, list(labels), label_type="center", fontsize=6.5)
    axes.set(xlabel="share of the used neurons", xlim=(0, 1))
    axes.tick_params(left=False)
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, columnspacing=1)


def _tuning_curves(axes: Axes, found: Measurement, neuron: pd.Series) -> None:
    first, second = np.argsort(-found.tuning.matrix[:, neuron.name], kind="stable")[:2]
    along, across = (found.sources.iloc[:, index] for index in (first, second))
    trials = pd.Series(found.recording.activity[:, neuron.name], dtype=float)
    cells = trials.groupby([across, along], observed=False).agg(["mean", "sem"])
    levels, lines = along.cat.categories, across.cat.categories
    colours = mpl.colormaps["viridis"](np.linspace(0, 0.9, len(lines)))
    for index, (level, colour) in enumerate(zip(lines, colours, strict=True)):
        label = _short(level) if index in _named(len(lines)) else None
        x = np.arange(len(levels)) + 0.2 * (index / len(lines) - 0.5)
        mean, error = cells.loc[level].to_numpy().T
        axes.errorbar(x, mean, error, color=colour, marker=".", lw=1, elinewidth=0.6, label=label)
    names = [_short(levels[index]) for index in _named(len(levels))]
    is_crowded = len(names) * max(map(len, names)) > 20
    axes.set_xticks(_named(len(levels)), names, rotation=60 * is_crowded)
    axes.set(xlabel=_short(str(along.name)), ylabel="activity")
    axes.set_title(f"{neuron['kind']}: {_short(neuron['neuron'])}", loc="left")
    axes.legend(
        title=_short(str(across.name)),
        title_fontsize=6.5,
        fontsize=6.5,
        loc="upper left",
        bbox_to_anchor=(1, 1),
        handlelength=1,
        borderaxespad=0,
    )


def _named(levels: int) -> range:
    """The levels that there is room to name."""
    return range(0, levels, -(-levels // MAX_NAMED_LEVELS))


def _short(name: str) -> str:
    name = " ".join(name.split()) or "(none)"
    return name if len(name) <= MAX_LABEL else f"{name[: MAX_LABEL - 1]}…"
