"""Each figure and panel as the report shows it: the picture, its tables, and how it was made."""

import json
import shlex
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

from PIL import Image

from neuropriors.replication.core.manifest import Panel
from neuropriors.replication.pipeline import catalogue
from neuropriors.replication.pipeline.catalogue import Settings, behind
from neuropriors.replication.pipeline.config import PACKAGES
from neuropriors.replication.pipeline.stages.report.attachments import Attachment
from neuropriors.replication.pipeline.stages.report.tables import Table
from neuropriors.replication.pipeline.stored import provenance


@dataclass(frozen=True)
class Build:
    """A run of the pipeline. `settings` and `departures` are by experiment; see `Origins`."""

    folder: Path
    preset: str
    settings: dict[str, Settings]
    departures: dict[str, Settings]
    overlay: dict[str, Any]

    def command(self, panel: Panel, experiment: str) -> str:
        """What builds the panel from nothing. One of no experiment is about all of this run's."""
        needed = [experiment] if experiment else list(self.settings)
        sections = {n: s for n, s in self.overlay.get("experiments", {}).items() if n in needed}
        config = {key: value for key, value in self.overlay.items() if key != "experiments"}
        config |= {"experiments": sections} if sections else {}
        words = [f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in config.items()]
        if not experiment and set(needed) != set(PACKAGES):
            words.append(f"only={','.join(needed)}")
        target = f"results/{self.preset}/panels/{panel.paper}/{panel.id}.png"
        run = ["neuropriors", "run", target, "--cores", "all"]
        return shlex.join([*run, "--config", *words] if words else run)


@dataclass(frozen=True)
class ShownPanel:
    id: str
    name: str
    stated: Panel
    experiment: str
    picture: str
    pixels: tuple[int, int]
    pdf: Attachment
    tables: list[Table]
    settings: Settings
    departures: Settings
    commit: str | None
    command: str


@dataclass(frozen=True)
class ShownFigure:
    id: str
    name: str
    paper: str
    panels: list[ShownPanel]
    layout: list[list[list[str]]]
    pdf: Attachment


def figures_of(
    build: Build, mosaics: Mapping[tuple[str, str], catalogue.Mosaic], tables: Mapping[Path, Table]
) -> list[ShownFigure]:
    figures = []
    for (paper, figure), mosaic in mosaics.items():
        panels = [shown(build, experiment, panel, tables) for experiment, panel in mosaic]
        whole = build.folder / f"figures/{paper}/{figure}.pdf"
        pdf = panels[0].pdf if len(panels) == 1 else attachment(build, whole)
        layout = catalogue.layout(mosaic)
        name = catalogue.figure_name(figure)
        figures.append(ShownFigure(f"{paper}-{figure}", name, paper, panels, layout, pdf))
    return figures


def shown(build: Build, experiment: str, panel: Panel, tables: Mapping[Path, Table]) -> ShownPanel:
    png = build.folder / f"panels/{panel.paper}/{panel.id}.png"
    with Image.open(png) as image:
        picture, pixels = as_webp(image), image.size
    settings, departures = (
        behind(experiment, panel, every[experiment]) if experiment else {}
        for every in (build.settings, build.departures)
    )
    return ShownPanel(
        panel.id,
        catalogue.figure_name(panel.id),
        panel,
        experiment,
        picture,
        pixels,
        attachment(build, png.with_suffix(".pdf")),
        [tables[build.folder / catalogue.table_path(experiment, name)] for name in panel.tables],
        settings,
        departures,
        provenance(png).get("commit"),
        build.command(panel, experiment),
    )


def attachment(build: Build, pdf: Path) -> Attachment:
    return Attachment(f"{build.preset}-{pdf.parent.name}-{pdf.name}", str(pdf), pdf.read_bytes())


def as_webp(image: Image.Image) -> str:
    """The same pixels as a URL, in under half the bytes of the PNG."""
    image.convert("RGB").save(file := BytesIO(), "webp", lossless=True, method=1, quality=25)
    return f"data:image/webp;base64,{b64encode(file.getvalue()).decode()}"
