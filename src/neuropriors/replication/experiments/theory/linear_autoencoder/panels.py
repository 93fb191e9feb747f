"""Fig 1, and trained against exact mixing."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from neuropriors.plotting.ranges import joint_range, range_legend
from neuropriors.plotting.theme import BLACK, COLOURS, GREY, PALE, PURPLE, SKY, UNSIGNED, footnote
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.theory.designs import range_arrays

PLANE = {"xlabel": "source 1", "ylabel": "source 2", "xticks": [-1, 0, 1], "yticks": [-1, 0, 1]}
ACTIVE, SILENT = 0.05, 0.01  # of the longest weight vector
MIXED_DEG = 5


def fig1a(figure: SubFigure, tables: Tables) -> None:
    grids = tables["grids"].groupby("condition", sort=False)
    for axes, (_, rows) in zip(figure.subplots(len(grids)), grids, strict=True):
        joint_range(axes, *range_arrays(rows))
        verdict, ratio = rows.verdict.iloc[0], rows.ratio.iloc[0]
        axes.set(**PLANE, aspect="equal", xlim=(-1.2, 1.2), ylim=(-1.2, 1.2))
        axes.set_title(f"{len(rows)} points: {verdict}, ratio {ratio:.2f}")
    range_legend(figure, columns=2, below=True)


def fig1b(figure: SubFigure, tables: Tables) -> None:
    grids, neurons = tables["grids"].groupby("condition", sort=False), shown(tables["neurons"])
    x, y = np.meshgrid(*2 * [np.linspace(-1.2, 1.2, 49)])
    levels = np.linspace(0, 1, 11)
    for axes, (condition, rows) in zip(figure.subplots(len(grids)), grids, strict=True):
        code = neurons[(neurons.condition == condition) & (neurons.code == "trained")]
        active = code[code.length >= ACTIVE * code.length.max()]
        neuron = active.sort_values("angle").iloc[-1]
        activity = neuron.weight_x * x + neuron.weight_y * y + neuron.bias
        peak = (neuron.weight_x * rows.x + neuron.weight_y * rows.y + neuron.bias).max()
        filled = axes.contourf(x, y, activity / peak, levels, cmap=UNSIGNED, extend="max")
        axes.scatter(rows.x, rows.y, s=12, color="white", edgecolors=BLACK, linewidths=0.5)
        axes.set(**PLANE, aspect="equal", title=f"{neuron.angle:.0f}° from an axis")
    label = f"activity / peak (seed {neurons.seed.min()})"
    place: dict[str, Any] = {"location": "bottom", "shrink": 0.7, "pad": 0.01, "fraction": 0.02}
    figure.colorbar(filled, ax=figure.axes, label=label, ticks=[0, 0.5, 1], **place)


def fig1c(figure: SubFigure, tables: Tables) -> None:
    neurons = shown(tables["neurons"])
    grids = neurons.groupby("condition", sort=False)
    titles = {"trained": f"trained, seed {neurons.seed.min()}", "exact": "exact"}
    for row, (_, codes) in zip(figure.subplots(len(grids), 2), grids, strict=True):
        for axes, name in zip(row, titles, strict=True):
            weight_vectors(axes, codes[codes.code == name], reach=1.15 * neurons.length.max())
            axes.set_title(f"{titles[name]}: {(codes.code == name).sum()} neurons")
    range_legend(figure, below=True)


def x1(figure: SubFigure, tables: Tables) -> None:
    networks = tables["networks"].query("family in ['random', 'near boundary']")
    angles, savings = figure.subplots(1, 2)
    by_size = networks.groupby("sources")
    for (size, runs), colour, marker in zip(by_size, (BLACK, SKY, PURPLE), "os^", strict=False):
        style = {"s": 9, "marker": marker, "facecolors": "none", "edgecolors": colour, "lw": 0.6}
        angles.scatter(runs.exact_angle_deg, runs.angle_deg, label=f"{size} sources", **style)
        mixed = runs[runs.exact_verdict == "mixed"]
        saved = 100 * (1 - mixed[["exact_energy", "energy"]].div(mixed.modular_energy, axis=0))
        savings.scatter(saved.exact_energy, saved.energy, **style)
    angles.set(xlabel="exact mixing angle (°)", ylabel="trained mixing angle (°)")
    savings.set(xlabel="exact energy saving (%)", ylabel="trained energy saving (%)")
    for scale in (savings.set_xscale, savings.set_yscale):
        scale("symlog", linthresh=1e-4, linscale=0.5)
    for axes in (angles, savings):
        ends = [0, max(axes.dataLim.max)]
        axes.plot(ends, ends, color=GREY, linewidth=0.6, zorder=0, label="equal")
        axes.set_box_aspect(1)
    angles.legend()
    footnote(
        figure,
        f"{networks.condition.nunique()} designs, {networks.seed.nunique()} seeds; a mark is a "
        f"network. The {networks[networks.ratio == 1].condition.nunique()} modular designs lie at "
        "an exact angle of 0.",
    )


def shown(neurons: pd.DataFrame) -> pd.DataFrame:
    """The exact codes and one seed's, with each neuron's length and angle from an axis."""
    seed = neurons.groupby("seed").condition.nunique().idxmax()  # the first that diverged least
    neurons = neurons[neurons.seed.fillna(seed) == seed]
    size = neurons[["weight_x", "weight_y"]].abs()
    return neurons.assign(
        length=np.hypot(size.weight_x, size.weight_y),
        angle=np.degrees(np.arctan2(size.min(axis=1), size.max(axis=1))),
    )


def weight_vectors(axes: Axes, neurons: pd.DataFrame, reach: float) -> None:
    axes.axhline(0, color=PALE, linewidth=0.6, zorder=0)
    axes.axvline(0, color=PALE, linewidth=0.6, zorder=0)
    off_axis, silent = neurons.angle > MIXED_DEG, neurons.length < SILENT * reach
    for kind, label, chosen in (
        ("modular", f"within {MIXED_DEG}° of an axis", neurons[~off_axis & ~silent]),
        ("mixed", "mixed", neurons[off_axis & ~silent]),
        ("untuned", "silent", neurons[silent]),
    ):
        x, y = chosen.weight_x.to_numpy(), chosen.weight_y.to_numpy()
        axes.plot([0 * x, x], [0 * y, y], color=COLOURS[kind], linewidth=0.6)
        axes.scatter(x, y, s=8, color=COLOURS[kind], label=label, zorder=3)
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    axes.set(xlabel="weight from source 1", ylabel="weight from source 2")
    axes.locator_params(nbins=4)
