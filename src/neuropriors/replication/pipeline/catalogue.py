"""The experiments' panels in the papers' order, and the settings behind each of them."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from importlib import import_module
from typing import Any

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel
from neuropriors.replication.core.settings import Experiment
from neuropriors.replication.pipeline.config import PACKAGES, ROOT_PRESET, Preset, resolve, typed

PAPERS = {
    "range": "Range independence",
    "gem": "Developmental priors",
    "extra": "Further analyses",
}

WIDEST_ROW = 11.0  # inches
# Figures whose panels leave holes in reading order. A slash ends a row, and a word is a column.
LAYOUTS = {"fig4": ["a c / b d"], "fig5": ["a b / c d / e f / gh i", "a b / c d / e f / g i"]}

# A figure's panels, each with its experiment.
Mosaic = list[tuple[str, Panel]]
Settings = dict[str, Any]  # by dotted name, as `train.lr`
PLACING = {"device", "seeds_per_job"}  # these say where runs train, and not what they are

# The one panel of no experiment. Its tables are those of all the claims.
READINGS = Panel(
    "extra",
    "x11",
    "Which reading of the paper decides each claim",
    "Every claim whose paper leaves a setting open, under each reasonable value of it. A cell "
    "gives the verdict and the value that decided it.",
    ("readings", "claims"),
    size=(9.5, 15.0),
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


def figures(
    experiments: Iterable[str], left_out: Collection[str] = ()
) -> dict[tuple[str, str], Mosaic]:
    """The panels of these experiments, by paper and figure, less the ids in `left_out`."""
    panels = [(name, panel) for name in experiments for panel in manifest(name).panels]
    panels = [(name, panel) for name, panel in panels if panel.id not in left_out]
    mosaics: dict[tuple[str, str], Mosaic] = {}
    for name, panel in sorted([*panels, ("", READINGS)], key=lambda pair: position(pair[1])):
        mosaics.setdefault((panel.paper, panel.figure), []).append((name, panel))
    return mosaics


def layout(mosaic: Mosaic) -> list[list[list[str]]]:
    """The ids of a figure's panels: rows, each of columns, each from the top down."""
    panels = {panel.letter: panel for _, panel in mosaic}
    for chosen in LAYOUTS.get(mosaic[0][1].figure, []):
        if set(chosen) - {" ", "/"} == set(panels):
            lines = (line.split() for line in chosen.split("/"))
            return [[[panels[letter].id for letter in word] for word in line] for line in lines]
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


class Origins:
    """A preset of `config`, which is `shipped` with a user's overlays."""

    def __init__(self, config: Mapping[str, Any], shipped: Mapping[str, Any], preset: Preset):
        self.config, self.shipped, self.preset = config, shipped, preset

    @cached_property
    def ours(self) -> dict[str, Settings]:
        return {name: dotted(settings) for name, settings in self.preset.experiments.items()}

    @cached_property
    def full_scale(self) -> dict[str, Settings]:
        """Each experiment's settings at the papers' scale."""
        line = (ROOT_PRESET, "gpu") if "gpu" in self.preset.lineage else (ROOT_PRESET,)
        sections = self.shipped["experiments"]
        return {name: dotted(resolve(name, sections[name], line)) for name in sections}

    def departures(self, experiment: str) -> Settings:
        """The full-scale value of each setting that has another here."""
        full, ours = self.full_scale.get(experiment, {}), self.ours[experiment]
        return {name: full.get(name) for name in ours if full.get(name) != ours[name]}

    def caveat(self, experiment: str, panel: Panel) -> str:
        """What a panel says on its face: nothing, if it is as it would be at the papers' scale."""
        if experiment and not behind(experiment, panel, self.departures(experiment)):
            return ""
        return self.preset.caveat

    def overlay(self, experiments: Collection[str]) -> dict[str, Any]:
        """What must be added to the shipped config to get these experiments at this preset."""
        line = self.preset.lineage
        presets = {name: self.config["presets"][name] for name in line}
        sections = {
            name: {preset: typed(section[preset]) for preset in line if preset in section}
            for name, section in self.config["experiments"].items()
            if name in experiments
        }
        used = {"presets": presets, "experiments": sections}
        return added(used | {"seeds_per_job": typed(self.config["seeds_per_job"])}, self.shipped)


def behind(experiment: str, panel: Panel, settings: Settings) -> Settings:
    """Those of an experiment's settings on which one of its panels depends."""
    analyses = [a for a in manifest(experiment).analyses if set(a.tables) & set(panel.tables)]
    if panel.settings is not None or not analyses:
        return {name: value for name, value in settings.items() if name in (panel.settings or ())}
    if any(analysis.groups for analysis in analyses):
        return settings
    return {n: value for n, value in settings.items() if n.startswith(("data.", "measure."))}


def dotted(settings: Experiment) -> Settings:
    return dict(leaves(settings.model_dump(mode="json", exclude=PLACING)))


def leaves(tree: Mapping[str, Any], above: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in tree.items():
        if isinstance(value, Mapping):
            yield from leaves(value, f"{above}{key}.")
        else:
            yield f"{above}{key}", value


def added(tree: Mapping[str, Any], base: Mapping[str, Any]) -> dict[str, Any]:
    """The least overlay that turns `base` into `tree`.

    >>> added({"a": {"b": 1, "c": 2}, "d": {"e": 3}, "f": {}}, {"a": {"b": 1}, "d": {"e": 3}})
    {'a': {'c': 2}, 'f': {}}
    """
    overlay = {}
    for key, value in tree.items():
        if isinstance(value, Mapping) and isinstance(base.get(key), Mapping):
            if inner := added(value, base[key]):
                overlay[key] = inner
        elif key not in base or value != base[key]:
            overlay[key] = value
    return overlay
