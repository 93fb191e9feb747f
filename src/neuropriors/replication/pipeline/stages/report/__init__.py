"""The report: one file with every verdict, panel and table, which needs nothing beside it."""

import json
import logging
from collections import Counter
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from neuropriors.replication.pipeline import catalogue
from neuropriors.replication.pipeline.origins import Settings
from neuropriors.replication.pipeline.parquet import read_parquet
from neuropriors.replication.pipeline.stages import Context
from neuropriors.replication.pipeline.stages.report.attachments import attach
from neuropriors.replication.pipeline.stages.report.claims import STANDINGS, judged_claims
from neuropriors.replication.pipeline.stages.report.figures import Build, figures_of
from neuropriors.replication.pipeline.stages.report.published import recorded
from neuropriors.replication.pipeline.stages.report.tables import Table
from neuropriors.replication.pipeline.stored import replacing

MOST_BYTES = 24_000_000  # under the 25 MB that mail servers take
log = logging.getLogger(__name__)


def report(
    context: Context,
    preset: str,
    caveat: str,
    experiments: list[str],
    settings: dict[str, Settings],
    departures: dict[str, Settings],
    overlay: dict[str, Any],
    templates: str,
) -> None:
    """`templates` is the digest of this folder's other files, so that an edit rebuilds the page."""
    folder = context.outputs[0].parent
    tables = {path: Table.read(folder, path) for path in context.inputs["tables"]}
    found = (read_parquet(folder / f"{name}.parquet") for name in ("claims", "readings", "values"))
    claims = judged_claims(experiments, recorded(*context.inputs["files"][:1]), *found)
    figures = figures_of(Build(folder, preset, settings, departures, overlay), experiments, tables)
    panels = {panel.id: panel for figure in figures for panel in figure.panels}

    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["as_panel"] = panels.get
    environment.globals.update(
        preset=preset,
        caveat=caveat,
        provenance=context.provenance,
        made=json.loads(context.provenance),
        papers=catalogue.PAPERS,
        standings=STANDINGS,
        claims=claims,
        figures=figures,
        panels=panels,
        tables=list(tables.values()),
    )
    page = environment.get_template("page.html.jinja")
    wanted = [table.csv for table in tables.values()], [panel.pdf for panel in panels.values()]
    spare = MOST_BYTES - len(page.render(attached={}).encode())
    attached = attach([*wanted, [figure.pdf for figure in figures]], spare)
    with replacing(context.outputs[0]) as file:
        file.write(page.render(attached=attached).encode())

    tally = Counter(claim.standing for claim in claims if claim.stated.kind == "paper")
    counts = ", ".join(f"{standing} {count}" for standing, count in tally.most_common()) or "none"
    log.warning("The papers' claims: %s.", counts)  # warnings are repeated when the run ends
