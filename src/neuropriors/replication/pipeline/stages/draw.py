"""The stages that write a PNG and a PDF: a panel, a figure of panels, and a sweep's main score."""

from collections.abc import Mapping
from importlib import import_module
from math import ceil
from pathlib import Path
from textwrap import fill
from typing import Any, BinaryIO

import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure, SubFigure
from matplotlib.rcsetup import cycler
from PIL import Image
from PIL.PngImagePlugin import PngInfo
from pypdf import PdfReader, PdfWriter

from neuropriors.plotting.theme import BLACK, COLOURS, PALETTE, RED, footnote, theme
from neuropriors.replication.core.manifest import Score
from neuropriors.replication.pipeline.stages import Context
from neuropriors.replication.pipeline.storage import read_parquet
from neuropriors.replication.pipeline.stored import KEY, replacing

Layout = list[list[str]]  # rows of panels
Pair = tuple[float, float]

CAVEAT_HEIGHT = 0.2  # inches
COLUMNS = 3  # of a sweep's plots


def panel(
    context: Context, module: str, function: str, heading: str, size: list[float], caveat: str
) -> None:
    tables = {path.stem: read_parquet(path) for path in context.inputs["tables"]}
    width, height = size
    with theme():
        figure, body = frame(width, height, heading, caveat)
        getattr(import_module(module), function)(body, tables)
        if {table.attrs.get("solved") for table in tables.values()} - {None} == {False}:
            box = {"facecolor": "white", "edgecolor": RED, "alpha": 0.9}
            body.text(0.5, 0.5, "No run solved its task", ha="center", color=RED, bbox=box)
        save(figure, context)


def sweep(context: Context, score: dict[str, Any], **words: Any) -> None:
    lines = cycler(linestyle=["-", "--", ":"]) * cycler(color=PALETTE)
    # A value may be a user's file name, in which a $ is no formula.
    with theme(), rc_context({"text.parse_math": False, "axes.prop_cycle": lines}):
        save(plot_sweep(read_parquet(*context.inputs["tables"]), Score(**score), **words), context)


def plot_sweep(
    table: pd.DataFrame, score: Score, varied: list[str], heading: str, caveat: str
) -> Figure:
    """The setting with most values runs along x, and the others have a plot a combination."""
    runs = table.query(score.where) if score.where else table
    along, *others = sorted(varied, key=lambda name: -runs[name].nunique(dropna=False))
    numeric = pd.api.types.is_any_real_numeric_dtype(runs[along]) and runs[along].notna().all()
    runs = runs.assign(
        x=runs[along] if numeric else runs[along].map(str),
        seed=runs.get("seed", 0),
        unsolved=~runs.get("solved", ~runs.get("failed", pd.Series(False, runs.index))),
        line=[", ".join(map(str, row)) for row in runs[list(score.by)].to_numpy(object)],
        title=[", ".join(map("{} = {}".format, others, r)) for r in runs[others].to_numpy(object)],
    )
    plots = runs.groupby("title", sort=False)
    rows, columns = ceil(len(plots) / COLUMNS), min(len(plots), COLUMNS)
    figure, body = frame(2.2 + 3.2 * columns, 0.7 + 2.4 * rows, heading, caveat)
    grid = body.subplots(rows, columns, sharey=True, squeeze=False).ravel()
    for axes, (title, some) in zip(grid, plots, strict=False):
        for name in runs.line.unique():  # even one that is absent here, which keeps the colours
            line = some[some.line == name]
            seeds = line.groupby(["x", "seed"])[score.column].mean()
            means, errors = seeds.groupby("x").mean(), seeds.groupby("x").sem()
            colour = COLOURS[name] if set(runs.line) <= set(COLOURS) else None  # as in the panels
            axes.errorbar(means.index, means, errors, marker="o", color=colour, label=name)
            axes.plot(means[line.groupby("x").unsolved.any()], "x", color=BLACK, ms=7, mew=0.7)
        axes.set(title=title, xlabel=along, ylabel=score.label)
        if numeric and 0 < 20 * runs.x.min() <= runs.x.max():
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter("{x:g}")  # the usual labels are formulas
    for axes in grid[len(plots) :]:
        axes.set_axis_off()
    if score.by:
        grid[columns - 1].legend(loc="upper left", bbox_to_anchor=(1, 1))
    footnote(
        body,
        f"Means and standard errors over up to {runs.seed.nunique()} seeds. "
        f"{runs.unsolved.sum()} of {len(runs)} runs did not solve their task (crosses).",
    )
    return figure


def frame(width: float, height: float, heading: str, caveat: str) -> tuple[Figure, SubFigure]:
    """A figure with its heading and any caveat, and the part of it to draw in."""
    figure = Figure(figsize=(width, height + CAVEAT_HEIGHT))
    (body,), (foot,) = figure.subfigures(2, height_ratios=[height, CAVEAT_HEIGHT], squeeze=False)
    body.suptitle(heading, x=0.01, ha="left", fontsize=9, fontweight="bold")
    words = fill(caveat, int(21 * width))
    foot.text(0.99, 0.55, words, ha="right", va="center", fontsize=6, color=RED)
    return figure, body


def save(figure: Figure, context: Context) -> None:
    png, pdf = context.outputs
    with replacing(png) as file:
        figure.savefig(file, format="png", metadata={KEY: context.provenance})
    # The PDF keeps that layout. With any engine, even "none", Matplotlib would draw it twice.
    with rc_context({"figure.constrained_layout.use": False}), replacing(pdf) as file:
        figure.set_layout_engine(None)
        metadata = {"Keywords": context.provenance, "CreationDate": None}
        figure.savefig(file, format="pdf", metadata=metadata)


def figure(context: Context, layout: Layout) -> None:
    """Put the panels' files together, which costs far less than drawing them again."""
    for join, output in zip((paste, merge), context.outputs, strict=True):
        panels = {p.stem: p for p in context.inputs["figures"] if p.suffix == output.suffix}
        with replacing(output) as file:
            join(panels, layout, file, context.provenance)


def arranged(layout: Layout, sizes: Mapping[str, Pair]) -> tuple[Pair, dict[str, Pair]]:
    """The figure's width and height, and each panel's top left corner. Rows are centred.

    >>> arranged([["a", "b"], ["c"]], {"a": (2, 1), "b": (4, 3), "c": (2, 2)})
    ((6, 5), {'a': (0.0, 0), 'b': (2.0, 0), 'c': (2.0, 3)})
    """
    widths = [sum(sizes[name][0] for name in row) for row in layout]
    top: float = 0
    corners = {}
    for row, width in zip(layout, widths, strict=True):
        left = (max(widths) - width) / 2
        for name in row:
            corners[name] = left, top
            left += sizes[name][0]
        top += max(sizes[name][1] for name in row)
    return (max(widths), top), corners


def paste(panels: Mapping[str, Path], layout: Layout, file: BinaryIO, provenance: str) -> None:
    images = {name: Image.open(path) for name, path in panels.items()}
    (width, height), corners = arranged(layout, {name: im.size for name, im in images.items()})
    whole = Image.new("RGB", (int(width), int(height)), "white")
    for name, (x, y) in corners.items():
        with images[name] as image:
            whole.paste(image, (int(x), int(y)))
    text = PngInfo()
    text.add_text(KEY, provenance)
    whole.save(file, "png", pnginfo=text, dpi=image.info["dpi"])


def merge(panels: Mapping[str, Path], layout: Layout, file: BinaryIO, provenance: str) -> None:
    pages = {name: PdfReader(path).pages[0] for name, path in panels.items()}
    sizes = {name: (page.mediabox.width, page.mediabox.height) for name, page in pages.items()}
    (width, height), corners = arranged(layout, sizes)
    writer = PdfWriter()
    whole = writer.add_blank_page(width, height)
    for name, (x, y) in corners.items():
        whole.merge_translated_page(pages[name], x, height - y - sizes[name][1])  # y runs upwards
    whole.compress_content_streams()
    writer.add_metadata({"/Keywords": provenance})
    writer.write(file)
