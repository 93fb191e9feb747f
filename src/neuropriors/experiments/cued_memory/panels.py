"""The cued task, and how its two memories lie."""

from matplotlib.figure import SubFigure

from neuropriors.plotting.curves import quoted
from neuropriors.plotting.diagrams import arrow, dot, label, screens
from neuropriors.plotting.memory import SAMPLINGS, SERIES_GAP, correlations, tally
from neuropriors.plotting.theme import BLACK, PURPLE, RED, SKY, YELLOW, footnote
from neuropriors.study.tables import Tables
from neuropriors.tasks.memory import circle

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
    series = {"Eq. 125": runs[runs.cue_biases], "no cue biases, as run": runs[~runs.cue_biases]}
    correlations(axes, series, tables["recorded"])
    x = [SAMPLINGS.index("without replacement") + 1.5 * SERIES_GAP, len(SAMPLINGS) + SERIES_GAP]
    quoted(axes, x, [AUTHORS_CORRELATION, 0], color=BLACK, label="quoted")
    texts = f"authors' {AUTHORS_CORRELATION}", "monkeys:\n“zero”"
    for place, text, offset in zip(
        zip(x, [AUTHORS_CORRELATION, 0], strict=True), texts, [(-14, -13), (-12, 7)], strict=True
    ):
        axes.annotate(text, place, offset, textcoords="offset points", ha="center", fontsize=6.5)
    figure.legend(loc="outside upper center", ncols=3, handletextpad=0, columnspacing=1)
    footnote(figure, f"A point a seed ({runs.seed.nunique()}), before the cue. {tally(runs)}")
