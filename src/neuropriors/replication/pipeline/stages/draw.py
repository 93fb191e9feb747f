"""Draw one panel, or a figure's panels in a mosaic, as PNG and PDF."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure, SubFigure

from neuropriors.plotting.theme import RED, theme
from neuropriors.replication.pipeline.parquet import read_parquet
from neuropriors.replication.pipeline.stages import Context
from neuropriors.replication.pipeline.stored import KEY, replacing

WIDEST_ROW = 11.0  # inches
CAVEAT_HEIGHT = 0.2


@dataclass(frozen=True)
class Tile:
    """A panel, as the spec describes it."""

    module: str
    function: str
    letter: str
    title: str
    size: tuple[float, float]
    tables: list[str]

    def draw(self, figure: SubFigure) -> None:
        heading = f"{self.letter}   {self.title}".strip()
        figure.suptitle(heading, x=0.01, ha="left", fontsize=9, fontweight="bold")
        tables = {path.stem: read_parquet(path) for path in map(Path, self.tables)}
        outcomes = {table.attrs["runs"] for table in tables.values() if "runs" in table.attrs}
        if outcomes != {"diverged"}:
            getattr(import_module(self.module), self.function)(figure, tables)
        if outcomes and "trained" not in outcomes:
            words = "No run solved its task" + ": all diverged" * (outcomes == {"diverged"})
            box = {"facecolor": "white", "edgecolor": RED, "alpha": 0.9}
            figure.text(0.5, 0.5, words, ha="center", va="center", color=RED, bbox=box)


def draw(context: Context, panels: list[dict[str, Any]], caveat: str) -> None:
    with theme():
        save(mosaic([Tile(**panel) for panel in panels], caveat), context)


def save(figure: Figure, context: Context) -> None:
    png, pdf = context.outputs
    with replacing(png) as file:
        figure.savefig(file, format="png", metadata={KEY: context.provenance})
    figure.set_layout_engine("none")  # the same layout twice, at the cost of once
    with replacing(pdf) as file:
        metadata = {"Keywords": context.provenance, "CreationDate": None}
        figure.savefig(file, format="pdf", metadata=metadata)


def mosaic(tiles: list[Tile], caveat: str) -> Figure:
    """The tiles in reading order, over a line with the preset's caveat."""
    rows = list(wrapped(tiles))
    width = max(sum(tile.size[0] for tile in row) for row in rows)
    heights = [max(tile.size[1] for tile in row) for row in rows] + [CAVEAT_HEIGHT]
    figure = Figure(figsize=(width, sum(heights)))
    *bands, foot = figure.subfigures(len(heights), height_ratios=heights, squeeze=False)[:, 0]
    foot.text(0.99, 0.5, caveat, ha="right", va="center", fontsize=6.5, color=RED)
    for band, row in zip(bands, rows, strict=True):
        widths = [tile.size[0] for tile in row]
        # A short row is stretched, but not so far as to distort its panels.
        if (spare := width / 1.25 - sum(widths)) > 0:
            widths.append(spare)
        places = band.subfigures(1, len(widths), width_ratios=widths, squeeze=False)[0]
        for place, tile in zip(places, row, strict=False):
            tile.draw(place)
    return figure


def wrapped(tiles: list[Tile]) -> Iterator[list[Tile]]:
    """Break the tiles into rows, as words into lines."""
    row: list[Tile] = []
    for tile in tiles:
        if row and sum(other.size[0] for other in [*row, tile]) > WIDEST_ROW:
            yield row
            row = []
        row.append(tile)
    yield row
