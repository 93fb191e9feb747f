"""The figures of the range paper's appendices, and two of our own."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import SubFigure
from matplotlib.patches import Patch, Rectangle

from neuropriors.plotting.ranges import joint_range, range_legend
from neuropriors.plotting.theme import BLACK, BLUE, COLOURS, GREY, PALE, PURPLE, SKY, footnote
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.shared.curves import quoted
from neuropriors.replication.experiments.theory.designs import range_arrays

ONE = 1 + 1e-8
UNIT_SQUARE = {"xticks": [-1, 0, 1], "yticks": [-1, 0, 1], "aspect": "equal"}


def fig6(figure: SubFigure, tables: Tables) -> None:
    readouts = tables["readouts"]
    *planes, curve = figure.subplots(1, 3, width_ratios=[1, 1, 1.2])
    for axes, angle in zip(planes, (90, 40), strict=True):
        rows = readouts[readouts.angle_deg == angle]
        for row in rows.itertuples():
            vector(axes, row.vector, (row.x, row.y))
        axes.set(**UNIT_SQUARE, xlim=(-1, 1.8), ylim=(-1.6, 2))
        axes.set(xlabel="neuron 1", ylabel="neuron 2")
        axes.set_title(f"θ = {angle}°: cost {rows.cost.iloc[0]:.1f}")
    degrees = np.linspace(readouts.angle_deg.min(), readouts.angle_deg.max(), 200)
    curve.plot(degrees, 2 / np.sin(np.radians(degrees)) ** 2, color=GREY, label="2 / sin²θ")
    curve.plot(readouts.angle_deg, readouts.cost, ".", color=BLACK, label="pseudoinverse")
    curve.set(xlabel="angle θ between u and v (°)", ylabel="squared norm of the readout")
    curve.set(xticks=[30, 60, 90, 120, 150], ylim=(0, None))
    curve.legend()


def vector(axes: Axes, name: str, tip: tuple[float, float]) -> None:
    """An encoding vector is broad and pale, so that a readout vector can lie on top of it."""
    colour, reads = BLUE if name.endswith("u") else PURPLE, name.startswith("reads")
    width, alpha = (0.012, 1) if reads else (0.07, 0.4)
    head = {"head_width": 0.1 if reads else 0.2, "head_length": 0.16, "length_includes_head": True}
    axes.arrow(0, 0, *tip, width=width, color=colour, alpha=alpha, linewidth=0, **head)
    shift = (0, 7 if tip[1] > 0.01 else -9) if reads else (9, -3 if tip[1] > 0.01 else 4)
    axes.annotate(
        name, tip, shift, textcoords="offset points", color=colour, ha="center", va="center"
    )


def fig7(figure: SubFigure, tables: Tables) -> None:
    waves, ratios = tables["waves"].groupby("label", sort=False), tables["frequencies"]
    grid = figure.add_gridspec(2, len(waves), height_ratios=[1.2, 1])
    for column, (label, rows) in enumerate(waves):
        axes = figure.add_subplot(grid[0, column])
        joint_range(axes, *range_arrays(rows))
        axes.set(**UNIT_SQUARE, xlabel="slower wave", ylabel="faster wave" if column == 0 else "")
        axes.set_title(f"{rows.kind.iloc[0]}, {label}\nratio {rows.ratio.iloc[0]:.2f}")
    axes = figure.add_subplot(grid[1, :])
    for kind, label, rows in (
        ("harmonic", "harmonics, 1 : q", ratios[ratios.p == 1]),
        ("rational", "other coprime p : q", ratios[ratios.p > 1]),
    ):
        axes.plot(rows.q, rows.ratio - 1, "o", color=COLOURS[kind], label=label)
    axes.set_yscale("symlog", linthresh=0.01, linscale=0.7)
    axes.set(xlabel="faster frequency q", xticks=ratios.q.unique())
    axes.set(ylabel="ratio − 1", ylim=(-0.003, 3))
    range_legend(figure, columns=6, below=True)


def fig8a(figure: SubFigure, tables: Tables) -> None:
    staircases = tables["staircases"]
    *grids, curve = figure.subplots(1, 3, width_ratios=[1, 1, 1.5])
    curve.axhline(1, color=PALE, linewidth=0.8)
    codes = ("linear", "linear_ratio", BLUE, 5), ("half-plane", "half_plane_ratio", PURPLE, 3)
    for axes, (name, column, colour, papers) in zip(grids, codes, strict=True):
        curve.plot(staircases.groupby("cells")[column].max(), "o-", color=colour, label=name)
        quoted(curve, papers, 1, color=colour, markersize=7, label=f"{name}, in the paper")
        mixed = staircases[staircases[column] > ONE]
        mixed = mixed.sort_values(["cells", column], ascending=[True, False])
        heights = [int(height) for text in mixed.heights[:1] for height in text.split()]
        cut = np.arange(9)[:, None] < np.r_[heights, np.zeros(9)][:9]
        edges = np.arange(10) + 0.5
        colours = ListedColormap([PALE, COLOURS["corner"]])
        axes.pcolormesh(edges, edges, cut, cmap=colours, vmin=0, vmax=1, edgecolors="white", lw=0.5)
        axes.set(xlabel="source 1", ylabel="source 2", xticks=[1, 5, 9], yticks=[1, 5, 9], aspect=1)
        axes.set_title(f"{name}: {cut.sum()} cut" if heights else f"{name}: none tried mixes")
    curve.set(xlabel="cells cut", ylabel="largest ratio", ylim=(0.97, 1.6))
    curve.locator_params(axis="x", integer=True)
    curve.legend()


def circle_range(count: int, figure: SubFigure, tables: Tables) -> None:
    rows = tables["circles"][tables["circles"]["count"] == count]
    (body,) = figure.subfigures(squeeze=False).flat  # keeps the legend off the footnote
    axes, first = body.subplots(), rows.iloc[0]
    joint_range(axes, *range_arrays(rows))
    axes.set(**UNIT_SQUARE, xlabel="cosine of item 1", ylabel="cosine of item 2")
    axes.set_title(f"{count} items: {first.verdict}, ratio {first.ratio:.2f}")
    range_legend(body, columns=2, below=True)
    footnote(figure, "The ratio covers the sines too, so here the ellipse need not touch the hull.")


fig16, fig17 = partial(circle_range, 6), partial(circle_range, 4)


def x2(figure: SubFigure, tables: Tables) -> None:
    costs = tables["activity_costs"]
    titles = "one corner", "two opposite corners"
    for axes, corners, title in zip(figure.subplots(1, 2), (1, 2), titles, strict=True):
        series = costs[costs.corners == corners].groupby("weight_cost")
        for index, (cost, rows) in enumerate(series):
            style = {"linestyle": ("-", "--", ":")[index % 3], "marker": "o", "markersize": 1.5}
            for norm, colour in (("L2", BLACK), ("L1", SKY)):
                saving = 100 * rows[f"{norm.lower()}_saving"]
                axes.plot(rows.cells, saving, color=colour, label=f"{norm}, λ = {cost:g}", **style)
        axes.set(xlabel="cells cut", ylabel="energy saving (%)", title=title)
    range_legend(figure, columns=3, below=True)


def x3(figure: SubFigure, tables: Tables) -> None:
    items = tables["items"]
    codes, counts = items.code.unique().tolist(), sorted(items["count"].unique())
    samplings = items.groupby("sampling")
    row = figure.subplots(1, len(samplings), sharey=True)
    for axes, (sampling, rows) in zip(row, samplings, strict=True):
        for cell in rows.to_dict("records"):
            x, y = cell["count"], codes.index(cell["code"])
            colour = COLOURS.get(cell["verdict"], GREY)
            axes.add_patch(Rectangle((x - 0.46, y - 0.45), 0.92, 0.9, color=colour, linewidth=0))
            text = "?" if cell["verdict"] == "undecided" else f"{cell['ratio']:.3g}"
            text += "*" if cell["on_boundary"] else ""
            axes.text(x, y, text, color="white", ha="center", va="center")
        axes.set(xlim=(counts[0] - 0.5, counts[-1] + 0.5), ylim=(len(codes) - 0.5, -0.5))
        axes.set(xticks=counts, xlabel="number of items", title=sampling)
        axes.set_yticks(range(len(codes)), codes)
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0)
    row[0].set_ylabel("code")
    key = [
        Patch(color=COLOURS["modular"], label="proved modular (* on the boundary)"),
        Patch(color=COLOURS["mixed"], label="mixed"),
    ]
    title = "each number is the theory's ratio"
    figure.legend(handles=key, loc="outside lower center", ncols=2, title=title)
