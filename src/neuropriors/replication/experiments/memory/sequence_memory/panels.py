"""The sequence task, and how its two memories lie."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from neuropriors.plotting.theme import BLACK, COLOURS, GREY, PURPLE, SKY, footnote
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.memory.plots import correlations, recordings_card, tally
from neuropriors.replication.experiments.shared.diagrams import arrow, dot, screens
from neuropriors.replication.experiments.shared.item_codes import LOCATIONS, circle

MEMORIES = {"first": PURPLE, "second": SKY}
CODES = {"monkey": "monkeys' code", "one-hot": "one-hot code", "circle": "circle code"}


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
    correlations(axes, series, tables["recorded"])
    axes.legend(loc="upper left", handletextpad=0, borderaxespad=0)
    footnote(
        figure,
        f"A point for each of {runs.seed.nunique()} seeds, at weight cost "
        f"{runs.weight_cost.iloc[0]:g}. {tally(runs)} The paper's text gives no value for the "
        "monkeys.",
    )


def fig5e(figure: SubFigure, tables: Tables) -> None:
    neurons = tables["tuning"].query("code == 'monkey' and sampling == 'without replacement'")
    is_missing = tables["recorded_tuning"].empty
    model, recorded = figure.subplots(1, 2, width_ratios=[1.5 if is_missing else 1, 1])
    tuning(model, neurons[neurons.seed == 0], "Model", COLOURS["without replacement"])
    if is_missing:
        recordings_card(recorded, "sequence-memory")
    else:
        tuning(recorded, tables["recorded_tuning"], "Recordings", BLACK)
    footnote(
        figure,
        "A point a neuron. Tuning is the s.d. of its delay activity over items, relative to the "
        "largest. Model: seed 0, the monkeys' code, without replacement.",
    )


def tuning(axes: Axes, neurons: pd.DataFrame, title: str, colour: str) -> None:
    spreads = neurons[["first_tuning", "second_tuning"]]
    axes.plot(*(spreads / spreads.max(axis=None)).to_numpy().T, "o", color=colour, alpha=0.6, mew=0)
    axes.set(title=title, xlabel="tuning to first memory", ylabel="tuning to second memory")
    axes.set(xlim=(-0.05, 1.05), ylim=(-0.05, 1.05))


def fig15(figure: SubFigure, tables: Tables) -> None:
    shown = "code == 'circle' and sampling == 'without replacement' and seed == 0"
    points, run = tables["projections"].query(shown), tables["runs"].query(f"{shown} and reference")
    both = figure.subplots(1, 2, sharex=True, sharey=True)
    for axes, subspace in zip(both, MEMORIES, strict=True):
        for memory, colour in MEMORIES.items():
            ring = points[(points.subspace == subspace) & (points.memory == memory)]
            closed = pd.concat([ring, ring.head(1)])
            axes.plot(
                closed.x, closed.y, "o-", color=colour, linewidth=0.8, label=f"{memory} memory"
            )
        axes.set(title=f"Subspace of the {subspace} memory", xlabel="component 1", aspect="equal")
        axes.locator_params(nbins=3)
    both[0].set_ylabel("component 2")
    both[1].legend(loc="upper center", borderaxespad=0)
    footnote(
        figure,
        "Delay activity for the six locations; circle code, without replacement, seed 0. Mean "
        f"principal angle {run.mean_angle_deg.iloc[0]:.2f}° (quoted from the paper: 89.95°).",
    )
