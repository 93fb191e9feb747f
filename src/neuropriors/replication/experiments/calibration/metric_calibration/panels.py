"""The calibration curves, and the rates of error."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure
from matplotlib.lines import Line2D
from scipy.stats import binomtest

from neuropriors.plotting.theme import BLACK, BLUE, COLOURS, GREY, PALE, footnote
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.shared.curves import mean_curve

COLUMNS = {
    "cinfom": "CInfoM",
    "linear_cinfom": "linear CInfoM",
    "tuning_modularity": "tuning modularity",
    "share_used": "share of neurons found tuned",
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


def x13(figure: SubFigure, tables: Tables) -> None:
    names = ("scenarios", "time_scenarios", "real_noise", "violations")
    table = pd.concat([tables[name] for name in names if len(tables[name])], ignore_index=True)
    untuned, pairs = table[table.truth.isna()], tables["comparisons"]
    tuned = table[table.truth.notna() & table.tuning_modularity.notna()]
    rows = [untuned.condition.nunique() + 4, tuned.condition.nunique() + 4]
    heights = figure.add_gridspec(2, height_ratios=rows)
    top, bottom = figure.add_subfigure(heights[0]), figure.add_subfigure(heights[1])
    scored, differing = top.subplots(1, 2)
    _rates(scored, untuned.tuning_modularity.notna(), untuned.condition, 0.01)
    scored.set(title="untuned populations", xlabel="share that get a score")
    _rates(differing, pairs.p_value < 0.05, pairs.condition, 0.05)
    differing.set(title="pairs of groups", xlabel="share said to differ")

    coverage, width, scores = bottom.subplots(1, 3, sharey=True)
    is_covered = tuned.truth.between(tuned.interval_low, tuned.interval_high)
    _rates(coverage, is_covered, tuned.condition, 0.95)
    coverage.set(title="tuned populations", xlabel="share whose interval holds the truth")
    means = tuned.groupby("condition", sort=False).mean()
    places = np.arange(len(means))
    width.barh(places, means.interval_high - means.interval_low, 0.6, color=GREY)
    width.set(xlabel="mean width of the interval", xlim=(0, 1))
    scores.hlines(
        places, means.interval_low, means.interval_high, PALE, lw=4, label="mean interval"
    )
    scores.plot(means.tuning_modularity, places, "o", color=BLACK, label="mean score")
    scores.plot(means.truth, places, "|", color=BLUE, markersize=8, mew=1.6, label="truth")
    scores.set(xlabel="tuning modularity", xlim=(-0.04, 1.04))
    scores.legend(loc="upper right")
    for label in [*scored.get_yticklabels(), *coverage.get_yticklabels()]:
        if label.get_text() in set(tables["violations"].condition):
            label.set_color(GREY)
    noise = ", on recorded noise where it says so" if len(tables["real_noise"]) else ""
    footnote(
        figure,
        f"Simulated{noise}: {table.seed.nunique()} populations a scenario, and "
        f"{tables['violations'].seed.nunique()} in grey rows. The lower panels show those with a "
        "score. Shares have exact 95% intervals, and a dashed line marks the nominal rate. Only "
        "the last two pairs truly differ.",
    )


def _rates(axes: Axes, events: pd.Series, scenario: pd.Series, nominal: float) -> None:
    """The share of each scenario's `events`, with Clopper and Pearson's interval."""
    counts = events.groupby(scenario, sort=False).agg(["sum", "size"])
    low, high = np.transpose([binomtest(*each).proportion_ci() for each in counts.to_numpy()])
    rows = np.arange(len(counts))
    axes.axvline(nominal, color=GREY, linestyle="--", linewidth=0.8)
    axes.hlines(rows, low, high, BLACK, lw=0.9)
    axes.plot(counts["sum"] / counts["size"], rows, "o", color=BLACK, clip_on=False)
    axes.set_yticks(rows, counts.index)
    axes.set(ylim=(len(rows) - 0.4, -0.6), xlim=(-0.03, 1.03))
