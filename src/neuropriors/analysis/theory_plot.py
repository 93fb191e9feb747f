"""The figure of the test of the theory: scores against its range, weights over its directions."""

from itertools import combinations
from textwrap import shorten
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from neuropriors.analysis.result import Measurement, Population
from neuropriors.analysis.theory_check import Weights
from neuropriors.plotting.theme import BLACK, COLOURS, GREEN, GREY, RED, footnote

MAX_LABEL = 24  # characters
MAX_DOTS = 5000


def draw_theory(found: Measurement) -> Figure:
    """The scores of each group, and the weights of all the used neurons if there are any."""
    populations = {"all neurons": found} | {
        label or "(none)": each for label, each in found.groups.items()
    }
    weights = found.weights
    figure = Figure(figsize=(4 if weights is None else 7.4, max(3.6, 1.4 + 0.2 * len(populations))))
    panels = figure.subplots(1, 1 if weights is None else 2, squeeze=False)[0]
    _scores(panels[0], populations)
    if weights is not None:
        _weights(panels[1], weights)
    footnote(figure, found.theory["summary"])
    return figure


def _scores(axes: Axes, populations: dict[str, Population]) -> None:
    labels = []
    for row, (label, population) in enumerate(populations.items()):
        theory = population.theory
        labels.append(f"{_short(label)}: {theory['agreement'] or 'no verdict'}")
        if theory["expected"] is not None:
            code = theory["alternative"]["code"]
            colour = COLOURS["modular" if code == "modular" else "mixed"]
            _band(axes, row, theory["expected"], GREEN, "the theory")
            _band(axes, row, theory["alternative"]["expected"], colour, f"if {code}")
        if (interval := population.additive_interval) is not None:
            axes.plot(interval, [row, row], color=BLACK)
            axes.plot(
                population.additive_score or 0, row, "o-", color=BLACK, label="measured (95%)"
            )
    axes.set_yticks(range(len(labels)), labels)
    spare = max(4 - len(labels), 0) / 2
    axes.set(xlabel="score of main effects", xlim=(-0.03, 1.03))
    axes.set_ylim(len(labels) - 0.5 + spare, -0.5 - spare)
    _legend(axes, columns=3)


def _band(axes: Axes, row: int, ends: tuple[float, float], colour: str, label: str) -> None:
    """With an edge, so that a range of no width shows as a line."""
    width = ends[1] - ends[0]
    axes.barh(row, width, 0.7, ends[0], color=(colour, 0.35), edgecolor=colour, label=label)


def _weights(axes: Axes, weights: Weights) -> None:
    """The two variables that the theory mixes most."""
    mixed = np.abs(weights.predicted).T @ np.abs(weights.predicted)
    pair = list(max(combinations(range(len(mixed)), 2), key=lambda pair: mixed[pair].round(6)))
    points = weights.measured[:, pair]
    reach = 1.1 * np.nanmax(np.abs(points), initial=0.1)
    for end in weights.predicted[:, pair]:
        if (length := np.linalg.norm(end)) > 0.1:
            ray = np.outer(end * 2 * reach / length, [0, 1])
            axes.plot(*ray, color=GREEN, alpha=0.4, linewidth=3, label="predicted directions")
    kinds = np.zeros(len(points)) if weights.kinds is None else weights.kinds
    rest = "neurons" if weights.kinds is None else "not clearly mixed"
    for kind, colour, label in (
        (0, GREY, rest),
        (1, BLACK, "predicted signs"),
        (-1, RED, "other signs"),
    ):
        if len(own := points[kinds == kind]):
            shown = own[:: 1 + len(points) // MAX_DOTS]
            axes.plot(*shown.T, "o", color=colour, markersize=2.5, label=f"{label} ({len(own):,})")
    x, y = (f"weight on {_short(weights.names[i])} (s.d. per s.d.)" for i in pair)
    axes.set(xlabel=x, ylabel=y, xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    _legend(axes, columns=2)


def _legend(axes: Axes, columns: int) -> None:
    handles, labels = axes.get_legend_handles_labels()
    if entries := dict(zip(labels, handles, strict=True)):
        place: dict[str, Any] = {
            "loc": "lower center",
            "bbox_to_anchor": (0.5, 1),
            "ncols": columns,
        }
        axes.legend(entries.values(), entries.keys(), columnspacing=0.8, **place)


def _short(name: str) -> str:
    return shorten(name, MAX_LABEL, placeholder="…")
