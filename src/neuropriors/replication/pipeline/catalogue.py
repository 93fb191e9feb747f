"""The experiments' manifests, and their panels in the papers' order."""

import re
from collections.abc import Iterable
from importlib import import_module

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel
from neuropriors.replication.pipeline.config import PACKAGES

PAPERS = {
    "range": "Range independence",
    "gem": "Developmental priors",
    "extra": "Further analyses",
}

WIDEST_ROW = 11.0  # inches
# Figures whose panels leave holes in reading order. A string is a row, and a word a column in it.
LAYOUTS = {"fig4": ["a c", "b d"], "fig5": ["a b", "c d", "e f", "gh i"]}

# A figure's panels, each with its experiment.
Mosaic = list[tuple[str, Panel]]

# The one panel of no experiment. Its tables are those of all the claims.
READINGS = Panel(
    "extra",
    "x11",
    "Which reading of the paper decides each claim",
    "Every claim whose paper leaves a setting open, under each reasonable value of it. A cell "
    "gives the verdict and the value that decided it.",
    ("readings", "claims"),
    size=(9.5, 9.0),
    module="experiments.shared.readings",
)


def module(experiment: str, name: str) -> str:
    """The import path of a file in an experiment's folder."""
    return f"{PACKAGES.get(experiment, 'neuropriors.replication')}.{name}"


def manifest(experiment: str) -> Manifest:
    return import_module(PACKAGES[experiment]).MANIFEST


def tables(experiment: str) -> dict[str, Analysis]:
    """An experiment's tables, each with the analysis that makes it."""
    return {table: each for each in manifest(experiment).analyses for table in each.tables}


def table_path(experiment: str, table: str) -> str:
    """Below results/PRESET/: the experiment's own table, or another's named EXPERIMENT/TABLE."""
    folder = "" if not experiment else "tables/" if "/" in table else f"tables/{experiment}/"
    return f"{folder}{table}.parquet"


def figures(experiments: Iterable[str]) -> dict[tuple[str, str], Mosaic]:
    """The panels of these experiments, by paper and figure."""
    panels = [(name, panel) for name in experiments for panel in manifest(name).panels]
    mosaics: dict[tuple[str, str], Mosaic] = {}
    for name, panel in sorted([*panels, ("", READINGS)], key=lambda pair: position(pair[1])):
        mosaics.setdefault((panel.paper, panel.figure), []).append((name, panel))
    return mosaics


def layout(mosaic: Mosaic) -> list[list[list[str]]]:
    """The ids of a figure's panels: rows, each of columns, each from the top down."""
    panels = {panel.letter: panel for _, panel in mosaic}
    chosen = LAYOUTS.get(mosaic[0][1].figure, [])
    if set("".join(chosen)) - {" "} == set(panels):
        return [[[panels[letter].id for letter in word] for word in row.split()] for row in chosen]
    rows: list[list[Panel]] = []
    for panel in panels.values():  # as words into lines
        if not rows or sum(other.size[0] for other in [*rows[-1], panel]) > WIDEST_ROW:
            rows.append([])
        rows[-1].append(panel)
    return [[[panel.id] for panel in row] for row in rows]


def figure_name(id: str) -> str:
    """A figure's or a panel's id in words.

    >>> [figure_name(id) for id in ("fig2b", "s6", "x12a")]
    ['Figure 2b', 'Figure S6', 'Figure X12a']
    """
    return f"Figure {id.removeprefix('fig').capitalize()}"


def position(panel: Panel) -> tuple[int, str, str]:
    """A key that puts fig2b before fig10."""
    padded = re.sub(r"\d+", lambda number: number[0].zfill(4), panel.figure)
    return list(PAPERS).index(panel.paper), padded, panel.id


def listing(experiments: Iterable[str]) -> str:
    """Every panel on a line, with its experiment and caption."""
    return "\n".join(
        f"{panel.paper}/{panel.id} ({name or 'all'}): {panel.title}. {panel.caption}"
        for mosaic in figures(experiments).values()
        for name, panel in mosaic
    )


def caption(experiments: Iterable[str], paper: str, id: str) -> str:
    """The caption of a panel, or of all the panels of a figure."""
    panels = (p for mosaic in figures(experiments).values() for _, p in mosaic if p.paper == paper)
    return " ".join(f"{p.id}: {p.title}. {p.caption}" for p in panels if id in (p.id, p.figure))
