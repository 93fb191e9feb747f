"""The pairs of frequencies, example networks, and modularity over all pairs."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from neuropriors.plotting.theme import BLACK, COLOURS, GREY, RED, footnote
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.recurrent.frequency import KINDS
from neuropriors.replication.experiments.shared.curves import quoted, unsolved_note

NETWORKS = {"linear": "Linear RNN", "relu": "ReLU RNN"}
SCORES = {"score": "modularity, Eq. 108", "pooled_score": "modularity, authors' form"}
WAVES = r"$\cos\,\omega_1 t$", r"$\cos\,\omega_2 t$"


def fig3a(figure: SubFigure, tables: Tables) -> None:
    examples = tables["pairs"].query("example")
    grid = figure.subplots(2, len(examples), height_ratios=[1, 2], sharey="row", squeeze=False)
    for (above, below), pair in zip(grid.T, examples.itertuples(), strict=True):
        omegas = np.array([pair.omega_1, pair.omega_2])
        cycles = np.linspace(0, 12, 4801)
        time = 2 * np.pi * cycles / omegas.min()
        first, second = np.cos(omegas[:, None] * time)
        shown = cycles <= 2
        above.plot(time[shown], first[shown], color=BLACK, linewidth=0.9, label=WAVES[0])
        above.plot(time[shown], second[shown], "--", color=GREY, linewidth=0.9, label=WAVES[1])
        above.set(title=heading(pair), xlabel="time", yticks=[-1, 0, 1])
        below.plot(first, second, color=COLOURS[pair.kind], linewidth=0.6)
        below.set(title=f"exact ratio {pair.ratio:.2f}", xlabel=WAVES[0], aspect="equal")
        below.set(xticks=[-1, 0, 1], yticks=[-1, 0, 1])
    grid[0, 0].set_ylabel("target")
    grid[1, 0].set_ylabel(WAVES[1])
    grid[0, -1].legend(loc="center left", bbox_to_anchor=(1, 0.5), handlelength=1.3)
    footnote(figure, "Joint ranges are drawn over 12 cycles of the slower wave.")


def example_networks(network: str, figure: SubFigure, tables: Tables) -> None:
    runs = tables["scores"].query("example and network == @network and seed == seed.min()")
    grid = figure.subplots(3, len(runs), height_ratios=[1, 1, 1.7], squeeze=False)
    for column, run in zip(grid.T, runs.itertuples(), strict=True):
        column[0].set_title(heading(run))
        if run.failed:
            column[1].text(0.5, 0.5, "diverged", ha="center", color=RED)
            for axes in column:
                axes.set_axis_off()
            continue
        trace, spectrum, neurons = (
            table[(table.condition == run.condition) & (table.seed == run.seed)]
            for table in (tables["traces"], tables["spectra"], tables["neurons"])
        )
        column[0].plot(trace.time, trace.activity, color=COLOURS[run.kind], linewidth=0.8)
        column[0].set_xlabel("time")
        draw_spectrum(column[1], spectrum, run)
        draw_neurons(column[2], neurons, run)
    labels = "most mixed\nneuron", "its amplitude", r"amplitude at $\omega_2$"
    for axes, label in zip(grid[:, 0], labels, strict=True):
        axes.set_ylabel(label)
    footnote(
        figure,
        "One network a pair. Dotted lines: the two target frequencies. The ring marks the neuron "
        "shown above; grey neurons are too quiet to count.",
    )


fig3b, fig3c = (partial(example_networks, network) for network in ("linear", "relu"))


def draw_spectrum(axes: Axes, spectrum: pd.DataFrame, run: Any) -> None:
    for omega in run.omega_1, run.omega_2:
        axes.axvline(omega, color=GREY, linestyle=":", linewidth=0.8)
    axes.plot(spectrum.omega, spectrum.amplitude, color=COLOURS[run.kind], linewidth=1)
    axes.set(xlabel="angular frequency", xlim=(0, 2 * max(run.omega_1, run.omega_2)), ylim=0)


def draw_neurons(axes: Axes, neurons: pd.DataFrame, run: Any) -> None:
    colours = np.where(neurons.active, COLOURS[run.kind], GREY)
    axes.scatter(neurons.amplitude_1, neurons.amplitude_2, s=12, c=colours, linewidths=0, alpha=0.8)
    mixed = neurons[neurons.active].nsmallest(1, "selectivity")
    axes.scatter(mixed.amplitude_1, mixed.amplitude_2, s=45, c="none", ec=BLACK, linewidths=0.7)
    limits = np.array([-0.07, 1.1]) * (neurons[["amplitude_1", "amplitude_2"]].max(axis=None) or 1)
    axes.set(xlim=limits, ylim=limits, aspect="equal", xlabel=r"amplitude at $\omega_1$")
    axes.set_title(f"modularity {run.score:.2f}" + ("" if run.solved else ", unsolved"))


def heading(pair: Any) -> str:
    return f"{pair.kind}\n" rf"$\omega$ = {pair.omega_1:.3g} and {pair.omega_2:.3g}"


def fig3d(figure: SubFigure, tables: Tables) -> None:
    drawn = tables["scores"].query("not example")
    grid = figure.subplots(2, 2, sharex=True, sharey=True)
    for column, (network, title) in zip(grid.T, NETWORKS.items(), strict=True):
        runs = drawn[drawn.network == network]
        column[0].set_title(f"{title}\n{runs.failed.sum()} of {len(runs)} diverged")
        for axes, score in zip(column, SCORES, strict=True):
            for place, kind in enumerate(KINDS):
                strip(axes, place, runs[runs.kind == kind], score)
        theirs = tables["authors"].query("network == @network").set_index("kind")
        places = np.arange(len(KINDS)) + 0.36
        style = {"color": BLACK, "markersize": 4.5, "label": "authors' mean (quoted)"}
        quoted(column[1], places, theirs.pooled_score[list(KINDS)], **style)
    for axes, label in zip(grid[:, 0], SCORES.values(), strict=True):
        axes.set(ylabel=label, ylim=(0, 1.03), xticks=range(len(KINDS)), xticklabels=KINDS)
    grid[1, 0].legend(loc="lower left", handletextpad=0.2)
    footnote(
        figure,
        f"{drawn.pair.nunique() // len(KINDS)} pairs of each kind. Dots are networks and "
        f"lines means. {unsolved_note(drawn)}",
    )


def strip(axes: Axes, place: int, runs: pd.DataFrame, score: str) -> None:
    """The runs of one kind side by side, with a line at the mean of those that are solved."""
    mean = runs[score][runs.solved].mean()
    axes.hlines(mean, place - 0.26, place + 0.26, color=BLACK, linewidth=1)
    across = place + np.linspace(-0.2, 0.2, len(runs) + 2)[1:-1]
    for marker, chosen in ("o", runs.solved), ("x", ~runs.solved):
        axes.plot(across[chosen], runs[score][chosen], marker, color=COLOURS[runs.kind.iloc[0]])
