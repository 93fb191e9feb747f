"""The tracking task, and its neurons as seen with three objects known and with two."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from neuropriors.arrays import Array
from neuropriors.plotting.theme import BLUE, PURPLE, RED, SKY, footnote
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.memory.object_tracking import RANDOM_SHARES
from neuropriors.replication.experiments.memory.object_tracking.task import ROOMS, lined_up
from neuropriors.replication.experiments.memory.plots import first_seed, tally
from neuropriors.replication.experiments.memory.tasks import CELLS
from neuropriors.replication.experiments.shared.diagrams import arrow, box, canvas, dot, label

OBJECT_COLOURS = PURPLE, SKY, RED


def fig5a(figure: SubFigure, tables: Tables) -> None:
    axes, random = canvas(figure, 17.5, 8.6), np.random.default_rng(0)
    # The last lined-up room is the one whose line does not wrap around.
    lines = ROOMS[lined_up(ROOMS)][::-1][:4]
    kinds = {"random": (random.choice(ROOMS, len(lines)), 5.2), "lined up": (lines, 1.5)}
    for name, (rooms, y) in kinds.items():
        label(axes, (1.3, y + 1.5), name)
        for index, room in enumerate(rooms):
            draw_room(axes, (3 + 3.7 * index, y), 1, room)
    for index, colour in enumerate(OBJECT_COLOURS):
        dot(axes, (5 + 3.7 * index, 0.5), 0.2, colour)
        label(axes, (5.4 + 3.7 * index, 0.5), f"object {index + 1}", ha="left")
    footnote(figure, "Rooms wrap around. Lined up, each object is one step north-east of the next.")


def draw_room(axes: Axes, corner: tuple[float, float], cell: float, room: Array) -> None:
    """Objects sit a little apart within a cell, so that two in one place both show."""
    for x, y in corner + cell * (CELLS + 0.5):
        box(axes, (x, y), (cell, cell))
    nudges = np.array([[0.68, 0.7], [0.28, 0.55], [0.6, 0.27]])
    for (x, y), colour in zip(corner + cell * (room + nudges), OBJECT_COLOURS, strict=True):
        dot(axes, (x, y), 0.2 * cell, colour)


def fig5b(figure: SubFigure, tables: Tables) -> None:
    axes = canvas(figure, 12, 5.6)
    draw_room(axes, (0.4, 1.3), 0.7, np.array([[0, 2], [2, 1], [1, 0]]))
    label(axes, (1.45, 0.6), "the room, at the\nfirst step only")
    arrow(axes, (2.7, 2.35), (3.7, 2.35))
    box(axes, (5.7, 2.35), (3.8, 1.7), "$g_t = W_a\\,g_{t-1} + b_a$\n$g_t \\geq 0$", BLUE)
    arrow(axes, (6.5, 3.25), (4.9, 3.25), bend=0.9)
    label(axes, (5.7, 4.65), "action $a$: north,\nsouth, east or west")
    for index, colour in enumerate(OBJECT_COLOURS):
        y = 3.75 - 1.4 * index
        arrow(axes, (7.7, 2.35 + 0.4 * (1 - index)), (8.9, y))
        box(axes, (10.4, y), (2.8, 1.1), f"object {index + 1}", colour)
    label(axes, (10.4, 4.95), "one of nine places,\nrelative to the agent")


def fig5c(figure: SubFigure, tables: Tables) -> None:
    information(figure, tables, 3, "mean score {score:.2f} (1 is modular)")


def fig5d(figure: SubFigure, tables: Tables) -> None:
    means = "score {hidden_score:.2f}, {hidden_explained:.0%} of variance explained"
    information(figure, tables, 2, f"object 3's neurons: {means}")


def information(figure: SubFigure, tables: Tables, known: int, summary: str) -> None:
    """A matrix for each share of random rooms. `summary` formats the solved runs' means."""
    cells = first_seed(tables["information"]).query("known_objects == @known and used")
    runs, by_share = tables["runs"], cells.groupby("random_share")
    column = figure.subplots(len(by_share), squeeze=False)[:, 0]
    for axes, (share, rows) in zip(column, by_share, strict=True):
        matrix = rows.pivot(index="source", columns=["own_object", "neuron"], values="information")
        matrix = matrix.sort_index(axis=1)
        image = axes.imshow(matrix / matrix.max(axis=None), vmin=0, vmax=1, aspect="auto")
        counts = matrix.columns.get_level_values("own_object").value_counts().sort_index()
        axes.set_xticks(counts.cumsum() - (counts + 1) / 2, [f"object {n}" for n in counts.index])
        axes.set_yticks(range(len(matrix)), matrix.index)
        axes.tick_params(length=0)
        means = runs[runs.solved & (runs.random_share == share)].mean(numeric_only=True)
        origin = f", as in {RANDOM_SHARES[share]}" if share in RANDOM_SHARES else ""
        title = f"{1 - share:.0%} of rooms lined up{origin}\n{summary.format(**means)}"
        axes.set_title(title, fontsize=7)
    column[-1].set_xlabel("active neurons, by the object that explains most")
    figure.colorbar(image, ax=column, label="information / the largest")
    footnote(
        figure,
        "Information: the variance that an object explains beyond the other known ones. The first "
        f"seed is drawn; titles give means over {runs.seed.nunique()} seeds. {tally(runs)}",
    )
