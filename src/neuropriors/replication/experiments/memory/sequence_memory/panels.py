"""The sequence task, how its two memories lie, and how that changes with the weight cost."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from neuropriors.plotting.theme import BLACK, COLOURS, GREY, PALE, PURPLE, SKY, footnote
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.memory import SAMPLINGS, WITH, WITHOUT, plots
from neuropriors.replication.experiments.memory.findings import ALIGNED
from neuropriors.replication.experiments.memory.sequence_memory import MONKEYS_SIZE_RATIO
from neuropriors.replication.experiments.shared.diagrams import arrow, dot, screens
from neuropriors.replication.experiments.shared.item_codes import LOCATIONS, circle

MEMORIES = {"first": PURPLE, "second": SKY}
CODES = {"monkey": "monkeys' code", "one-hot": "one-hot code", "circle": "circle code"}
DODGE = 0.27  # of the step from one weight cost to the next


def fig4a(figure: SubFigure, tables: Tables) -> None:
    axes, centres = screens(figure, ["First\nitem", "Second\nitem", "Delay", *["Report"] * 2])
    places = 0.34 * circle(LOCATIONS)
    for x, y in centres:
        dot(axes, (x, y), 0.02, BLACK)
        for dx, dy in places:
            dot(axes, (x + dx, y + dy), 0.08, GREY, filled=False)
    for rank, ((dx, dy), colour) in enumerate(zip(places[[1, 3]], MEMORIES.values(), strict=True)):
        x, y = centres[rank]
        dot(axes, (x + dx, y + dy), 0.08, colour)
        x, y = centres[3 + rank]
        arrow(axes, (x, y), (x + dx, y + dy), colour=colour)
    footnote(figure, "The monkeys never saw one location twice in a sequence.")


def fig4b(figure: SubFigure, tables: Tables) -> None:
    runs, axes = tables["runs"].query("reference"), figure.subplots()
    series = {label: runs[runs.code == code] for code, label in CODES.items()}
    plots.correlations(axes, series, tables["recorded"])
    axes.legend(loc="upper left", handletextpad=0, borderaxespad=0)
    footnote(
        figure,
        f"A point for each of {runs.seed.nunique()} seeds, at weight cost "
        f"{runs.weight_cost.iloc[0]:g}. {plots.tally(runs)} For the monkeys, the paper's text "
        "gives only a correlation that is not zero.",
    )


def fig5e(figure: SubFigure, tables: Tables) -> None:
    model = plots.first_seed(tables["tuning"]).query("code == 'monkey'")
    recorded = tables["recorded_tuning"].groupby("recording")
    # Recordings take the place of the model's control.
    samplings = [WITHOUT] if len(recorded) else [WITHOUT, WITH]
    shown = [(f"Model\n{s}", model[model.sampling == s], COLOURS[s]) for s in samplings]
    shown += [(str(name).capitalize(), neurons, BLACK) for name, neurons in recorded]
    row = figure.subplots(1, len(shown), sharey=True)
    for axes, (title, neurons, colour) in zip(row, shown, strict=True):
        spreads = neurons[["first_tuning", "second_tuning"]]
        x, y = (spreads / spreads.max(axis=None)).to_numpy().T
        axes.plot(x, y, "o", color=colour, alpha=0.6, mew=0, ms=3.5 if len(x) < 200 else 1.5)
        axes.set(title=title, xlabel="tuning to first", xlim=(-0.05, 1.05), ylim=(-0.05, 1.05))
    row[0].set_ylabel("tuning to second")
    footnote(
        figure,
        "A point a neuron. Tuning to a memory is the s.d. of its delay activity over the "
        "items, relative to the largest. Model: the monkeys' code, first seed. "
        + ("Recorded tuning includes noise." if len(recorded) else "No recordings are shown."),
    )


def fig15(figure: SubFigure, tables: Tables) -> None:
    shown = "code == 'circle' and sampling == 'without replacement'"
    points = plots.first_seed(tables["projections"].query(shown))
    run = tables["runs"].query(f"{shown} and reference and seed in @points.seed")
    both = figure.subplots(1, 2, sharex=True, sharey=True)
    for axes, subspace in zip(both, MEMORIES, strict=True):
        for memory, colour in MEMORIES.items():
            ring = points[(points.subspace == subspace) & (points.memory == memory)]
            closed = pd.concat([ring, ring.head(1)])
            axes.plot(closed.x, closed.y, "o-", color=colour, lw=0.8, label=f"{memory} memory")
        axes.set(title=f"Subspace of the {subspace} memory", xlabel="component 1", aspect="equal")
        axes.locator_params(nbins=3)
    both[0].set_ylabel("component 2")
    both[1].legend(loc="upper center", borderaxespad=0)
    footnote(
        figure,
        "Delay activity for the six locations; circle code, without replacement, first seed. Mean "
        f"principal angle {run.mean_angle_deg.mean():.2f}° (quoted from the paper: 89.95°).",
    )


def x6(figure: SubFigure, tables: Tables) -> None:
    crossed, theirs = tables["cross_tuning"], tables["authors_loss"]
    runs = tables["runs"].merge(crossed)
    runs = runs.assign(scaled_energy=runs.energy / np.sqrt(runs.weight_cost))
    grid = figure.subplots(4, 4, sharex="col", width_ratios=[1.2, 1.2, 1.2, 1])
    rows = {
        "correlation": "subspace correlation",
        "cross_tuning": "mean cross-tuning",
        "size_ratio": "size ratio, first / second",
        "scaled_energy": "energy / √(weight cost)",
    }
    for line, (column, label) in zip(grid, rows.items(), strict=True):
        for axes, code in zip(line, CODES, strict=False):
            if axes is not line[0]:
                axes.sharey(line[0])
                axes.tick_params(labelleft=False)
            against_cost(axes, runs[runs.code == code], column)
        line[0].set_ylabel(label)
    for column, title in zip(grid.T, CODES.values(), strict=False):
        column[0].set_title(title.capitalize())
        column[0].axhline(ALIGNED, color=GREY, linewidth=0.6, linestyle="--")
        column[3].set_xlabel("weight cost")
    for axes in grid[2]:
        axes.axhline(MONKEYS_SIZE_RATIO, color=GREY, linewidth=0.8, linestyle=":")
    key(grid[3, 3], with_authors_loss=not theirs.empty)
    spread = runs.groupby("condition").energy.agg(lambda e: e.max() / e.min() - 1).max()
    footnote(
        figure,
        f"A point a run, {runs.seed.nunique()} seeds; stems end at the means. "
        f"{plots.tally(tables['runs'])} Seeds differ in energy by at most {spread:.2%}. "
        "Cross-tuning is an active neuron's amplitude for its weaker memory over that for its "
        "stronger. " + authors_loss(grid[:3, 3], theirs, crossed, list(rows)),
    )


def against_cost(axes: Axes, runs: pd.DataFrame, column: str) -> None:
    """The samplings often coincide, so at each weight cost they stand side by side."""
    costs = np.sort(runs.weight_cost.unique())
    step = np.searchsorted(costs, runs.weight_cost)
    runs = runs.assign(x=step + DODGE * (runs.sampling.map(SAMPLINGS.index) - 1))
    reference = step[runs.reference][0]
    axes.axvspan(reference - 0.45, reference + 0.45, color=PALE, alpha=0.6, lw=0, zorder=0)
    for sampling in SAMPLINGS:
        rows, colour = runs[runs.sampling == sampling], COLOURS[sampling]
        axes.vlines(rows.x, 0, rows.groupby("x")[column].transform("mean"), colour, lw=0.7)
        axes.plot(rows.x, rows[column], "o", color=colour, markersize=3, mew=0)
    short = runs[plots.missed(runs)]
    axes.plot(short.x, short[column], "x", color=BLACK, mew=0.6)
    labels = [np.format_float_scientific(cost, 2, trim="-", exp_digits=1) for cost in costs]
    axes.set_xticks(range(len(costs)), labels, fontsize=6)


def authors_loss(
    column: Sequence[Axes], runs: pd.DataFrame, crossed: pd.DataFrame, measures: list[str]
) -> str:
    """Draw the runs on the authors' own loss, if there are any, and return their footnote."""
    if runs.empty:
        for axes in column:
            axes.remove()
        return "These settings leave out the runs on the authors' own loss."
    runs = runs.merge(crossed, how="left")
    solver = runs[runs.method == "solver"]
    for axes, measure in zip(column, measures, strict=False):
        for (code, sampling, method), rows in runs.groupby(["code", "sampling", "method"]):
            marker, colour = plots.MARKERS[list(CODES).index(code)], COLOURS[sampling]
            fill = "full" if method == "solver" else "none"
            axes.plot(100 * rows.excess, rows[measure], marker, c=colour, fillstyle=fill, mew=0.7)
        short = solver[plots.missed(solver)]
        axes.plot(100 * short.excess, short[measure], "x", color=BLACK, mew=0.6)
        axes.set_xscale("symlog", linthresh=1)
        axes.xaxis.set_major_formatter("{x:g}")
    column[0].set_title("The authors' own loss")
    column[-1].set_xlabel("energy above the best run (%)")
    column[-1].tick_params(labelbottom=True)
    return (
        "Right: the authors' loss, ridge readout and number of neurons. Our Adam stops far short "
        "of the minimum; their saved networks are 6 to 7% above it. "
        f"With the solver: {plots.tally(solver).lower()}"
    )


def key(axes: Axes, with_authors_loss: bool) -> None:
    for sampling in SAMPLINGS:
        axes.plot([], "o", color=COLOURS[sampling], label=sampling)
    axes.plot([], color=PALE, linewidth=6, label="reference cost")
    axes.plot([], "--", color=GREY, linewidth=0.6, label=f"the claims' threshold, {ALIGNED}")
    axes.plot([], ":", color=GREY, linewidth=0.8, label="monkeys (quoted)")
    axes.plot([], "x", color=BLACK, markeredgewidth=0.6, label="missed a tolerance")
    if with_authors_loss:
        for marker, label in zip(plots.MARKERS[:2], CODES.values(), strict=False):
            axes.plot([], marker, color=GREY, label=f"{label}, solver")
            axes.plot([], marker, color=GREY, fillstyle="none", label=f"{label}, Adam")
    axes.legend(loc="center", labelspacing=0.25, borderpad=0)
    axes.set_axis_off()
