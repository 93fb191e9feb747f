"""The teachers' distributions, and what each does to a student's modularity."""

from matplotlib.figure import SubFigure

from neuropriors.plotting.theme import BLACK, COLOURS, footnote
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.shared.curves import mean_curve, unsolved, unsolved_note
from neuropriors.replication.experiments.shared.dependence import series

FAMILIES = {"corner": "range-dependent", "correlated": "correlated"}


def fig3e(figure: SubFigure, tables: Tables) -> None:
    states = tables["teacher_states"]
    states = states[states.seed == states.groupby("condition").seed.transform("min")]
    levels = states.multiinformation.nunique()
    grid = figure.subplots(2, levels, sharex=True, sharey=True, subplot_kw={"box_aspect": 1})
    for row, (family, label) in zip(grid, FAMILIES.items(), strict=True):
        by_level = series(states, family).groupby("multiinformation")
        for axes, (level, sample) in zip(row, by_level, strict=True):
            colour = COLOURS[sample.manipulation.iloc[0]]
            axes.scatter("teacher_1", "teacher_2", 0.8, colour, data=sample, lw=0, rasterized=True)
            if family == "corner":
                axes.set_title(f"NI {level:g}")
            else:
                axes.set_xlabel("teacher 1")
        row[0].set_ylabel(f"{label}\nteacher 2")
    footnote(
        figure,
        "Both hidden units, at the last step of held-out sequences. Blue is the independent "
        "baseline of both families. NI: normalised multiinformation.",
    )


def fig3f(figure: SubFigure, tables: Tables) -> None:
    scores = tables["scores"].eval("solved = learned")
    learned = scores[scores.solved]
    learning = tables["learning"].merge(learned[["condition", "seed"]])
    left, right = figure.subplots(1, 2, sharey=True, width_ratios=[3, 2])
    for family, label in FAMILIES.items():
        runs = series(learned, family)
        mean_curve(left, runs, "multiinformation", "score", color=COLOURS[family], label=label)
    for family, runs in learned.groupby("manipulation"):
        label = "independent" if family == "independent" else ""
        left.plot(runs.multiinformation, runs.score, "o", color=COLOURS[family], label=label)
    unsolved(left, scores, "multiinformation", "score", color=BLACK)
    left.set(xlabel="normalised multiinformation", ylabel="modularity, Eq. 117", ylim=(0, 1.02))
    left.legend(loc="lower left")

    extremes = learning[learning.multiinformation.isin([0, learning.multiinformation.max()])]
    for family, runs in extremes.groupby("manipulation"):
        mean_curve(right, runs, "step", "score", color=COLOURS[family])
    right.set(xlabel="training step", xlim=0, title=f"NI 0 and {extremes.multiinformation.max():g}")
    right.locator_params("x", nbins=3)
    footnote(
        figure,
        f"Mean and standard error over {scores.seed.nunique()} seeds; a dot is a student. "
        f"{unsolved_note(scores)} {scores.failed.sum()} diverged.",
    )
