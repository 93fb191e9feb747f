"""The calibration curves."""

from typing import Any

from matplotlib.figure import SubFigure
from matplotlib.lines import Line2D

from neuropriors.plotting.theme import BLACK, COLOURS, footnote
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.plotting.curves import mean_curve

COLUMNS = {
    "cinfom": "CInfoM",
    "linear_cinfom": "linear CInfoM",
    "tuning_modularity": "tuning modularity",
    "share_used": "share of neurons it uses",
}
SWEEPS = {"trials": "trials a condition", "modulation": "modulation (spikes)"}
DESIGNS: dict[str, Any] = {"balanced": "-", "correlated": "--"}
POPULATIONS = ("modular", "mixed", "untuned")


def x4(figure: SubFigure, tables: Tables) -> None:
    scores = tables["scores"]
    grid = figure.subplots(len(SWEEPS), len(COLUMNS), sharey=True)
    for line, (sweep, label) in zip(grid, SWEEPS.items(), strict=True):
        swept = scores[scores.sweep == sweep]
        ticks = sorted(swept[sweep].unique())
        for axes, (column, title) in zip(line, COLUMNS.items(), strict=True):
            for (population, design), runs in swept.groupby(["population", "design"]):
                # A curve through the rare populations that got a score would misrepresent the rest.
                usual = runs[column].notna().groupby(runs[sweep]).transform("mean") >= 0.5
                style = {"color": COLOURS[population], "linestyle": DESIGNS[design], "marker": "."}
                mean_curve(axes, runs[usual], sweep, column, **style)
            axes.set(xscale="log", xlabel=label, ylim=(-0.04, 1.04), title=title)
            axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
            axes.minorticks_off()
        line[0].set_ylabel("score or share")
    handles = [Line2D([], [], color=COLOURS[name], label=name) for name in POPULATIONS] + [
        Line2D([], [], color=BLACK, linestyle=style, label=f"{name} design")
        for name, style in DESIGNS.items()
    ]
    figure.legend(handles=handles, loc="outside right center")
    untuned = scores.tuning_modularity[scores.population == "untuned"]
    footnote(
        figure,
        f"Simulated. Mean and standard error over {scores.seed.nunique()} populations of "
        f"{scores.neurons.iloc[0]} neurons. Top: modulation "
        f"{scores.modulation[scores.sweep == 'trials'].iloc[0]:g}. Bottom: "
        f"{scores.trials[scores.sweep == 'modulation'].iloc[0]} trials. Tuning modularity is drawn "
        f"where at least half of the populations got a score; {untuned.count()} of {len(untuned)} "
        "untuned ones did.",
    )
