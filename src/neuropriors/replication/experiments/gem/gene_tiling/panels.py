"""Fig. S1: four genes, and what rules written in them select."""

from itertools import pairwise, product
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_rgba
from matplotlib.figure import SubFigure
from matplotlib.image import AxesImage
from matplotlib.patches import Circle, Patch, Polygon, Wedge

from neuropriors.plotting.theme import BLACK, BLUE, GREEN, GREY, PALE, RED, YELLOW
from neuropriors.replication.core.tables import Tables

GENE_COLOURS = {"blue": BLUE, "red": RED, "green": GREEN, "yellow": YELLOW}
SHEET = (-1, 1, -1, 1)


def s1a(figure: SubFigure, tables: Tables) -> None:
    axes = figure.subplots()
    slant = np.array([[1, 0], [0.45, 0.28]])
    places = np.array(list(product(np.linspace(-0.7, 0.7, 4), repeat=2))) @ slant
    outline = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) @ slant
    layers = [np.array([0, 1.15 * level]) for level in range(3)]
    for rise, name, shade in zip(
        layers, ("input", "hidden", "output"), ("w", "0.65", BLACK), strict=True
    ):
        axes.add_patch(Polygon(outline + rise, facecolor="0.95", edgecolor=GREY, linewidth=0.6))
        x, y = (places + rise).T
        axes.scatter(x, y, s=22, color=shade, edgecolor=BLACK, lw=0.5, zorder=3)
        axes.text(1.5, rise[1], f"{name}\ncell type", va="center")
    for below, above in pairwise(layers):
        for sender in places + below:
            axes.plot(*np.transpose([sender, places[9] + above]), color=GREY, linewidth=0.35)
    axes.set_aspect("equal")
    axes.set_axis_off()


def s1b(figure: SubFigure, tables: Tables) -> None:
    axes, cells = figure.subplots(), tables["cells"]
    for gene, colour in GENE_COLOURS.items():
        level = grid(tables["maps"], gene)
        wash = LinearSegmentedColormap.from_list(gene, [to_rgba(colour, a) for a in (0, 0.35)])
        axes.imshow(level, extent=SHEET, origin="lower", cmap=wash, vmin=0, vmax=1)
    radius = 0.72 / cells.x.nunique()
    for _, cell in cells.iterrows():
        colours = [colour for gene, colour in GENE_COLOURS.items() if cell[gene]] or ["white"]
        angles = pairwise(np.linspace(90, 450, len(colours) + 1))
        for colour, (start, stop) in zip(colours, angles, strict=True):
            axes.add_artist(Wedge((cell.x, cell.y), radius, start, stop, fc=colour, zorder=3))
        axes.add_artist(Circle((cell.x, cell.y), radius, fill=False, ec=BLACK, lw=0.4, zorder=4))
    axes.set(xlabel="position x", ylabel="position y", xticks=[-1, 0, 1], yticks=[-1, 0, 1])
    axes.spines[:].set_visible(True)
    keys = [Patch(color=colour, label=gene) for gene, colour in GENE_COLOURS.items()]
    spacing = {"handlelength": 0.9, "handletextpad": 0.4, "columnspacing": 0.8}
    axes.legend(handles=keys, ncols=4, loc="lower center", bbox_to_anchor=(0.5, 1), **spacing)


def s1c(figure: SubFigure, tables: Tables) -> None:
    mosaic = figure.subplots(3, 3)
    for axes, region in zip(mosaic.flat, drawn(tables, "and").itertuples(), strict=True):
        picture = rule_map(axes, tables["maps"], region.rule)
        axes.plot(region.centre_x, region.centre_y, "o", color="white", markersize=2.5)
        axes.hlines([-1 / 3, 1 / 3], -1, 1, color=GREY, linewidth=0.4)
        axes.vlines([-1 / 3, 1 / 3], -1, 1, color=GREY, linewidth=0.4)
    key(figure, picture, list(mosaic.flat))


def s1d(figure: SubFigure, tables: Tables) -> None:
    mosaic = figure.subplots(3, 1)
    for axes, region in zip(mosaic, drawn(tables, "or").itertuples(), strict=True):
        picture = rule_map(axes, tables["maps"], region.rule)
        axes.set_ylabel(f"{region.found}\noverlap {region.overlap:.2f}", fontsize=7)
    key(figure, picture, list(mosaic))


def drawn(tables: Tables, family: str) -> pd.DataFrame:
    regions = tables["regions"]
    return regions[regions.drawn & (regions.family == family)]


def grid(maps: pd.DataFrame, name: str) -> pd.DataFrame:
    """One map with a row for each y, lowest first."""
    return maps[maps["map"] == name].pivot(index="y", columns="x", values="probability")


def rule_map(axes: Axes, maps: pd.DataFrame, rule: str) -> AxesImage:
    chance = grid(maps, rule)
    relative = chance / chance.max(axis=None)
    axes.contour(relative, [0.5], extent=SHEET, origin="lower", colors=BLACK, linewidths=0.7)
    axes.set(xticks=[], yticks=[])
    axes.set_title(fill(rule, 20), fontsize=7, pad=3)
    axes.spines[:].set(visible=True, color=PALE)
    return axes.imshow(relative, extent=SHEET, origin="lower", cmap="Purples", vmin=0, vmax=1)


def key(figure: SubFigure, picture: AxesImage, mosaic: list[Axes]) -> None:
    label = "chance of a connection, relative to its peak"
    figure.colorbar(picture, ax=mosaic, label=label, shrink=0.55, aspect=25, ticks=[0, 0.5, 1])
