"""The transfer protocols, as a diagram."""

from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from neuropriors.plotting.theme import BLUE, GREY, ORANGE, footnote
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.shared.diagrams import Point, arrow, box, canvas, label

LEARNS, FROZEN = ORANGE, BLUE
FIRST, SECOND = 2.7, 9.3  # the centres of the two tasks' columns


def network(axes: Axes, centre: Point, title: str, first: str, second: str, moved: bool) -> None:
    """Three layers of neurons joined by two matrices, of which the first freezes once `moved`."""
    x, y = centre
    for offset, height in (-2.3, 1.1), (0, 1.1), (2.3, 0.5):
        box(axes, (x + offset, y), (0.22, height), colour=GREY)
    box(axes, (x - 1.15, y), (1.85, 0.62), first, FROZEN if moved else LEARNS)
    box(axes, (x + 1.15, y), (1.85, 0.62), second, LEARNS)
    label(axes, (x, y + 0.8), title)


def s2c(figure: SubFigure, tables: Tables) -> None:
    axes = canvas(figure, 12, 7)
    label(axes, (FIRST, 6.8), "First task", fontweight="bold")
    label(axes, (SECOND, 6.8), "Second task", fontweight="bold")
    first, second = "$X_0 O X_1^T$", "$X_1 O X_2^T$"
    network(axes, (FIRST, 5.2), "MLP", "$W_1$", "$W_2$", moved=False)
    network(axes, (FIRST, 1.95), "S-GEM", first, second, moved=False)
    network(axes, (SECOND, 5.2), "MLP transfer", "$W_1$", "$W_2$", moved=True)
    network(axes, (SECOND, 3.05), "Learning transfer", first, "new $W_2$", moved=True)
    network(axes, (SECOND, 0.85), "Evolutionary transfer", first, "only $X_2$", moved=True)
    for start, end in (5.2, 5.2), (2.15, 3.05), (1.75, 0.85):
        arrow(axes, (FIRST + 2.6, start), (SECOND - 2.6, end))
    footnote(
        figure,
        "Orange weights learn, and blue ones are frozen. Grey bars are the input, hidden and "
        "output neurons. The untrained controls skip the first task.",
    )
