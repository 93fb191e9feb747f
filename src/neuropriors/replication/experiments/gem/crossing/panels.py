"""Panel x10: modular wiring against modular tuning."""

from matplotlib.figure import SubFigure
from matplotlib.lines import Line2D

from neuropriors.plotting.theme import COLOURS, GREY, PALE, footnote
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.gem import ENCODINGS

MARKERS = {"direct": "o", "random_basis": "v", "gem": "s", "sgem": "^"}


def x10(figure: SubFigure, tables: Tables) -> None:
    runs = tables["scores"].assign(excess_q=lambda rows: rows.q - rows.shuffled_q)
    labels = {"q": "wiring: modularity Q of |W|", "excess_q": "Q less that of shuffled weights"}
    left, right = figure.subplots(1, 2)
    for axes, (column, label) in zip((left, right), labels.items(), strict=True):
        for (kind, constrained), points in runs.groupby(["kind", "constrained"]):
            fill = "full" if constrained else "none"
            style = {"color": COLOURS[kind], "fillstyle": fill, "ms": 4.5, "mew": 0.8}
            axes.plot(points.cinfom, points[column], MARKERS[kind], **style)
        axes.set(xlabel="tuning: linear CInfoM", ylabel=label, xlim=(0, 1.04))
        axes.set_title(f"Spearman’s ρ = {runs.cinfom.corr(runs[column], method='spearman'):.2f}")
    left.set_ylim(bottom=0)
    right.axhline(0, color=PALE, linewidth=0.8, zorder=0)

    keys = [
        Line2D([], [], ls="", marker=marker, color=COLOURS[kind], ms=4.5, label=ENCODINGS[kind])
        for kind, marker in MARKERS.items()
    ] + [
        Line2D([], [], ls="", marker="o", color=GREY, markerfacecolor=face, ms=4.5, label=label)
        for label, face in {"with energy cost": GREY, "without": "none"}.items()
    ]
    right.legend(handles=keys, loc="center left", bbox_to_anchor=(1, 0.5))
    footnote(
        figure,
        f"A point is a run, {runs.seed.nunique()} a condition; ρ pools them all. "
        f"{runs.solved.sum()} of {len(runs)} solved the task.",
    )
