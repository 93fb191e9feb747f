"""The experiments' modules and tables, and their panels and figures in the papers' order."""

import re
from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module
from importlib.util import resolve_name
from itertools import groupby

from neuropriors.replication.core.manifest import Manifest, Panel
from neuropriors.replication.pipeline.config import PACKAGES

PAPERS = {"range": "Range independence", "gem": "Developmental priors", "extra": "Further analyses"}

WIDEST_ROW = 11.0  # inches
ORDERS = {"fig4": "acbd"}  # of the panels of a figure that would have holes in reading order

# The one panel of no experiment. Its tables are those of all the claims.
READINGS = Panel(
    "Which reading of the paper decides each claim",
    "Every claim whose paper leaves a setting open, under each reasonable value of it. A cell "
    "gives the verdict and the value that decided it.",
    ("readings", "claims"),
    size=(9.5, 15.0),
    module="experiments.shared.readings",
    id="x11",
)


def module(experiment: str, name: str) -> str:
    """The import path of a file in an experiment's folder or, after a dot, in its family's."""
    return resolve_name(f".{name}", PACKAGES.get(experiment, "neuropriors.replication"))


def manifest(experiment: str) -> Manifest:
    return import_module(PACKAGES[experiment]).MANIFEST


def tables(experiment: str) -> dict[str, str]:
    """An experiment's tables, each with the name of the analysis that makes it."""
    analyses = manifest(experiment).analyses
    return {table: name for name, analysis in analyses.items() for table in analysis.tables}


def table_path(experiment: str, table: str) -> str:
    """Below results/PRESET/: the experiment's own table, or another's named EXPERIMENT/TABLE."""
    folder = "" if not experiment else "tables/" if "/" in table else f"tables/{experiment}/"
    return f"{folder}{table}.parquet"


def panels(experiments: Iterable[str]) -> list[Panel]:
    """The panels of these experiments, each with its `id` and `experiment`, in order."""
    stated = [
        replace(panel, id=id, experiment=name)
        for name in experiments
        for id, panel in manifest(name).panels.items()
    ]
    return sorted([*stated, READINGS], key=position)


def position(panel: Panel) -> tuple[int, str]:
    """A key that puts fig2b before fig10."""
    return list(PAPERS).index(panel.paper), re.sub(r"\d+", lambda n: n[0].zfill(4), panel.id)


def figure_name(id: str) -> str:
    """A figure's or a panel's id in words.

    >>> [figure_name(id) for id in ("fig2b", "s6", "x12a")]
    ['Figure 2b', 'Figure S6', 'Figure X12a']
    """
    return f"Figure {id.removeprefix('fig').capitalize()}"


def figures(ordered: Iterable[Panel]) -> dict[str, list[Panel]]:
    """The panels of each PAPER/FIGURE."""
    return {key: [*own] for key, own in groupby(ordered, lambda p: f"{p.paper}/{p.figure}")}


def layout(figure: list[Panel]) -> list[list[str]]:
    """The ids of a figure's panels, set in rows as words are in lines."""
    rows: list[list[Panel]] = []
    for panel in sorted(figure, key=lambda panel: ORDERS.get(panel.figure, "").find(panel.letter)):
        if not rows or sum(other.size[0] for other in [*rows[-1], panel]) > WIDEST_ROW:
            rows.append([])
        rows[-1].append(panel)
    return [[panel.id for panel in row] for row in rows]


def listing(experiments: Iterable[str]) -> str:
    """Every panel on a line, with its experiment and caption."""
    return "\n".join(
        f"{p.path} ({p.experiment or 'all'}): {p.title}. {p.caption}" for p in panels(experiments)
    )


def caption(experiments: Iterable[str], id: str) -> str:
    """The caption of a panel, or of all the panels of a figure."""
    own = (panel for panel in panels(experiments) if id in (panel.id, panel.figure))
    return " ".join(f"{panel.id}: {panel.title}. {panel.caption}" for panel in own)
