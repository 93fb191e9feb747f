"""Test accuracy of the seven arms under each protocol, and the units that survive training."""

from functools import partial

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from neuropriors.plotting.theme import BLACK, COLOURS, GREY, PALE, footnote
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.gem.names import TITLES
from neuropriors.replication.experiments.gem.transfer.arms import ARMS, MODEL_OF, OTHER_TASK
from neuropriors.replication.experiments.shared.curves import mean_curve

MODEL_COLOURS = {"mlp": COLOURS["direct"], "sgem": COLOURS["sgem"], "untrained": GREY}
MODEL_NAMES = {"mlp": "MLP", "sgem": "S-GEM"}
KEY = "Dots are seeds; a white circle and its bar are the mean and the quartiles."


def violins(axes: Axes, runs: pd.DataFrame) -> None:
    """One task's arms under one protocol, with each mean written at the right."""
    runs = runs.assign(percent=100 * runs.accuracy)
    palette = {arm: MODEL_COLOURS[MODEL_OF[arm]] for arm in ARMS}
    common = {"x": "percent", "y": "condition", "hue": "condition", "order": list(ARMS)}
    style = {"inner": None, "cut": 0, "density_norm": "width", "linewidth": 0, "alpha": 0.3}
    sns.violinplot(runs, **common, **style, palette=palette, legend=False, ax=axes)
    for row, arm in enumerate(ARMS):
        percent = runs.percent[runs.condition == arm]
        mean = percent.mean(skipna=False)
        axes.plot(percent, [row] * len(percent), ".", color=palette[arm])
        axes.hlines(row, *percent.quantile([0.25, 0.75]), color=BLACK, linewidth=1.5, zorder=3)
        axes.plot(mean, row, "o", color="white", markeredgecolor=BLACK, zorder=4)
        axes.text(1.01, row, f"{mean:.1f}", transform=axes.get_yaxis_transform(), va="center")
    axes.text(1.01, 1, "mean", transform=axes.transAxes, va="bottom", color=GREY)
    axes.set_yticks(range(len(ARMS)), list(ARMS.values()))
    axes.set(xlabel="test accuracy (%)", ylabel="", ylim=(len(ARMS) - 0.5, -0.5))
    axes.set_xlim(right=100)
    axes.set_title(f"On {TITLES[runs.images.iloc[0]]}".replace(" (", "\n("))
    axes.grid(axis="x", color=PALE, linewidth=0.5)
    axes.set_axisbelow(True)


def seed_note(runs: pd.DataFrame) -> str:
    return f"Seeds: {runs.seed.nunique()}; failed runs: {runs.failed.sum()}. {KEY}"


def authors_panel(task: str, figure: SubFigure, tables: Tables) -> None:
    runs = tables["scores"].query("protocol == 'authors'")
    violins(figure.subplots(), runs[runs.task == task])
    source = TITLES[runs.images[runs.task == OTHER_TASK[task]].iloc[0]]
    footnote(figure, f"Transfer is from {source}. {seed_note(runs[runs.task == task])}")


s2d = partial(authors_panel, "digits")
s2e = partial(authors_panel, "shapes")


def x9(figure: SubFigure, tables: Tables) -> None:
    runs = tables["scores"].query("protocol == 'controlled'")
    *by_task, live = figure.subplots(1, 3, gridspec_kw={"wspace": 0.08})
    for axes, task in zip(by_task, OTHER_TASK, strict=True):
        violins(axes, runs[runs.task == task])
    by_task[1].tick_params(left=False, labelleft=False)

    for (model, task), tried in tables["tuning"].groupby(["condition", "task"]):
        mean_curve(
            live,
            tried,
            "rate",
            "live_units",
            color=MODEL_COLOURS[model],
            linestyle="-" if task == "digits" else "--",
            marker="o",
            label=f"{MODEL_NAMES[model]} from {task}",
        )
    hidden = runs.hidden_units.iloc[0]
    live.set(xscale="log", xlabel="learning rate on the first task", ylim=(0, 1.02 * hidden))
    live.set(ylabel=f"live hidden units, of {hidden}", title="Units left for the other task")
    live.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=2, handlelength=3.5)
    footnote(
        figure,
        f"{seed_note(runs)} Bands are standard errors. A live unit is active on more than 1% of "
        "the other task's test images.",
    )
