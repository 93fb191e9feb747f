"""The experiments' manifests, and their panels in the papers' order."""

import re
from collections.abc import Iterable
from importlib import import_module

from neuropriors.replication.core.manifest import Manifest, Panel
from neuropriors.replication.pipeline.config import PACKAGES

PAPERS = {
    "range": "Range independence",
    "gem": "Developmental priors",
    "extra": "Further analyses",
}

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
    module="plotting.readings",
)


def module(experiment: str, name: str) -> str:
    """The import path of a file in an experiment's folder."""
    return f"{PACKAGES.get(experiment, 'neuropriors.replication')}.{name}"


def manifest(experiment: str) -> Manifest:
    return import_module(module(experiment, "manifest")).MANIFEST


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
