"""The report: one file with every verdict, panel and table, which needs nothing beside it."""

import json
import logging
from base64 import b64encode
from collections import Counter
from io import BytesIO
from pathlib import Path
from typing import Any, get_args

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from PIL import Image

from neuropriors.replication.core.findings import Findings
from neuropriors.replication.core.manifest import Panel
from neuropriors.replication.core.verdicts import Verdict
from neuropriors.replication.pipeline import catalogue
from neuropriors.replication.pipeline.stages import Context
from neuropriors.replication.pipeline.stages.report.attachments import Attachment, attach
from neuropriors.replication.pipeline.stages.report.claims import (
    read_record,
    shown_claims,
    with_statements,
)
from neuropriors.replication.pipeline.stages.report.tables import ShownTable
from neuropriors.replication.pipeline.storage import read_parquet
from neuropriors.replication.pipeline.stored import provenance, replacing

MOST_BYTES = 24_000_000  # under the 25 MB that mail servers take
log = logging.getLogger(__name__)


def report(
    context: Context,
    caveat: str,
    experiments: list[str],
    origins: dict[str, Any],
    summaries: dict[str, str],
    templates: str,
) -> None:
    """`templates` is the digest of this folder's other files, so that an edit rebuilds the page."""
    folder = context.outputs[0].parent
    found = Findings(*(read_parquet(folder / f"{name}.parquet") for name in Findings._fields))
    claims = shown_claims(experiments, found, read_record(context.inputs["files"][0].parent))
    frames = {path: read_parquet(path) for path in context.inputs["tables"]}
    frames[folder / "claims.parquet"] = with_statements(found.claims, claims)
    tables = {path: ShownTable(folder, path, frame) for path, frame in frames.items()}
    shown = [panel for panel in catalogue.panels(experiments) if panel.id in origins]
    panels = {panel.id: ShownPanel(folder, panel, tables, origins[panel.id]) for panel in shown}
    figures = [ShownFigure(folder, *each) for each in catalogue.figures(panels.values()).items()]
    made = json.loads(context.provenance)

    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["as_panel"] = panels.get
    environment.globals.update(
        preset=folder.name,
        caveat=caveat,
        provenance=context.provenance,
        commit=made["commit"],
        libraries=made["versions"],
        summaries=summaries,
        papers=catalogue.PAPERS,
        verdicts=get_args(Verdict),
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

    tally = Counter(claim.run.verdict for claim in claims if claim.stated.kind == "paper")
    counts = ", ".join(f"{verdict} {count}" for verdict, count in tally.most_common()) or "none"
    log.warning("The papers' claims: %s.", counts)  # warnings are repeated when the run ends


class ShownPanel(Panel):
    """A panel with its picture, its tables, and its `origin`, which says how it was made."""

    def __init__(self, folder: Path, panel: Panel, tables: dict[Path, Any], origin: Any) -> None:
        super().__init__(**vars(panel))
        png, webp = folder / f"panels/{panel.path}.png", BytesIO()
        with Image.open(png) as image:  # as WebP, it has under half the bytes
            image.convert("RGB").save(webp, "webp", lossless=True, method=1, quality=25)
        self.picture = f"data:image/webp;base64,{b64encode(webp.getvalue()).decode()}"
        self.name, self.pixels = catalogue.figure_name(panel.id), image.size
        self.pdf = attachment(folder, png.with_suffix(".pdf"))
        read = (folder / catalogue.table_path(panel.experiment, name) for name in panel.tables)
        self.numbers = [tables[path] for path in read]
        self.commit, self.origin = provenance(png).get("commit"), origin


class ShownFigure:
    """A figure's panels in their rows, and its PDF."""

    def __init__(self, folder: Path, path: str, panels: list[Any]) -> None:
        self.id, self.paper = path.replace("/", "-"), panels[0].paper
        self.name = catalogue.figure_name(panels[0].figure)
        self.panels, self.layout = panels, catalogue.layout(panels)
        whole = folder / f"figures/{path}.pdf"
        self.pdf = panels[0].pdf if len(panels) == 1 else attachment(folder, whole)


def attachment(folder: Path, pdf: Path) -> Attachment:
    return Attachment(f"{folder.name}-{pdf.parent.name}-{pdf.name}", str(pdf), pdf.read_bytes())
