"""The cued task, and how its two memories lie."""

from matplotlib.figure import SubFigure

from neuropriors.plotting.theme import BLACK, PURPLE, RED, SKY, YELLOW, footnote
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.memory import SAMPLINGS, WITHOUT
from neuropriors.replication.experiments.memory.plots import SERIES_GAP, correlations, tally
from neuropriors.replication.experiments.shared.curves import quoted
from neuropriors.replication.experiments.shared.diagrams import arrow, dot, label, screens
from neuropriors.replication.experiments.shared.item_codes import circle

WHEEL = PURPLE, YELLOW, SKY, RED
AUTHORS_CORRELATION = 0.095  # of their network without replacement


def fig4c(figure: SubFigure, tables: Tables) -> None:
    axes, centres = screens(figure, ["Two\ncolours", "Delay", "Cue", "Report"])
    (shown, y), _, (cue, _), (report, _) = centres
    for centre in centres[:2]:
        dot(axes, centre, 0.02, BLACK)
    dot(axes, (shown, y + 0.26), 0.13, WHEEL[0])
    dot(axes, (shown, y - 0.26), 0.13, WHEEL[2])
    label(axes, (cue, y), "“top”")
    for (dx, dy), colour in zip(0.33 * circle(len(WHEEL)), WHEEL, strict=True):
        dot(axes, (report + dx, y + dy), 0.09, colour)
    arrow(axes, (report - 0.05, y), (report + 0.24, y))
    footnote(figure, "The monkeys saw two colours that were drawn independently.")


def fig4d(figure: SubFigure, tables: Tables) -> None:
    runs, axes = tables["runs"], figure.subplots()
    series = {"no cue biases": runs[~runs.cue_biases], "Eq. 125": runs[runs.cue_biases]}
    correlations(axes, series, tables["recorded"])
    authors = SAMPLINGS.index(WITHOUT) - 1.5 * SERIES_GAP, AUTHORS_CORRELATION
    monkeys = axes.get_xticks()[-1] + 0.9, 0.0
    names = [label.get_text() for label in axes.get_xticklabels()]
    axes.set_xticks([*axes.get_xticks(), monkeys[0]], [*names, "monkeys\n(quoted)"])
    axes.set_xlim(right=monkeys[0] + 0.45)
    quoted(axes, *zip(authors, monkeys, strict=True), color=BLACK, label="quoted")
    for point, text in (authors, f"authors:\n{AUTHORS_CORRELATION}"), (monkeys, "“zero”"):
        axes.annotate(text, point, (0, 6), textcoords="offset points", ha="center", fontsize=6.5)
    axes.legend(loc="upper left", handletextpad=0, borderaxespad=0)
    footnote(
        figure,
        f"A point for each of {runs.seed.nunique()} seeds, before the cue. The authors ran their "
        f"model without cue biases. {tally(runs)}",
    )
