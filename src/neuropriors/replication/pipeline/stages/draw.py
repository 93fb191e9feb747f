"""Draw one panel, as PNG and PDF."""

from importlib import import_module
from textwrap import fill

from matplotlib.figure import Figure, SubFigure

from neuropriors.plotting.theme import RED, theme
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.pipeline.parquet import read_parquet
from neuropriors.replication.pipeline.stages import Context
from neuropriors.replication.pipeline.stored import KEY, replacing

CAVEAT_HEIGHT = 0.2  # inches
CARD_HEIGHT = 1.5  # enough to say that there is nothing to show


def draw(
    context: Context, module: str, function: str, heading: str, size: list[float], caveat: str
) -> None:
    tables = {path.stem: read_parquet(path) for path in context.inputs["tables"]}
    width, height = size
    if tables and all(table.empty for table in tables.values()):
        height = min(height, CARD_HEIGHT)
    with theme():
        figure = Figure(figsize=(width, height + CAVEAT_HEIGHT))
        body, foot = figure.subfigures(2, height_ratios=[height, CAVEAT_HEIGHT], squeeze=False)[
            :, 0
        ]
        body.suptitle(heading, x=0.01, ha="left", fontsize=9, fontweight="bold")
        words = fill(caveat, int(21 * width))
        foot.text(0.99, 0.55, words, ha="right", va="center", fontsize=6, color=RED)
        paint(body, module, function, tables)
        save(figure, context)


def paint(figure: SubFigure, module: str, function: str, tables: Tables) -> None:
    """Call the panel's function, and say so on the panel if no run solved its task."""
    outcomes = {table.attrs["runs"] for table in tables.values() if "runs" in table.attrs}
    if outcomes != {"diverged"}:
        getattr(import_module(module), function)(figure, tables)
    if outcomes and "trained" not in outcomes:
        words = "No run solved its task" + ": all diverged" * (outcomes == {"diverged"})
        box = {"facecolor": "white", "edgecolor": RED, "alpha": 0.9}
        figure.text(0.5, 0.5, words, ha="center", va="center", color=RED, bbox=box)


def save(figure: Figure, context: Context) -> None:
    png, pdf = context.outputs
    with replacing(png) as file:
        figure.savefig(file, format="png", metadata={KEY: context.provenance})
    figure.set_layout_engine("none")  # the same layout twice, at the cost of once
    with replacing(pdf) as file:
        metadata = {"Keywords": context.provenance, "CreationDate": None}
        figure.savefig(file, format="pdf", metadata=metadata)
