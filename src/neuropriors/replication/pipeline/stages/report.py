"""One offline page: the verdicts, then every figure with its captions and tables."""

import logging
from base64 import b64encode
from importlib import import_module
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from neuropriors.replication.core.claims import ClaimTest, claims_in
from neuropriors.replication.pipeline import catalogue
from neuropriors.replication.pipeline.parquet import read_parquet
from neuropriors.replication.pipeline.stages import Context
from neuropriors.replication.pipeline.stored import replacing

log = logging.getLogger(__name__)


def claims_of(experiment: str) -> list[ClaimTest]:
    if not catalogue.manifest(experiment).claim_tables:
        return []
    return claims_in(import_module(catalogue.module(experiment, "claims")))


def report(
    context: Context, preset: str, caveat: str, experiments: list[str], template: str
) -> None:
    """`template` is the template's digest, there so that an edit to it rebuilds the page."""
    findings = read_parquet(context.inputs["tables"][0]).set_index("claim")
    standing = findings.verdict.mask(findings.depends_on != "", "depends")
    tally = standing[findings.kind == "paper"].value_counts().to_dict()
    figures = catalogue.figures(experiments)
    pictures = {(png.parent.name, png.stem): png.read_bytes() for png in context.inputs["figures"]}
    source = Path(__file__).with_suffix(".html.jinja").read_text("utf-8")
    page = (
        Environment(autoescape=True, undefined=StrictUndefined)
        .from_string(source)
        .render(
            preset=preset,
            caveat=caveat,
            provenance=context.provenance,
            papers=catalogue.PAPERS,
            manifests={name: catalogue.manifest(name) for name in experiments},
            figures=figures,
            panels={panel.id: panel for mosaic in figures.values() for _, panel in mosaic},
            picture=lambda *figure: f"data:image/png;base64,{b64encode(pictures[figure]).decode()}",
            table_path=catalogue.table_path,
            claims=[(name, test) for name in experiments for test in claims_of(name)],
            findings=findings.to_dict("index"),
            tally=tally,
        )
    )
    with replacing(context.outputs[0]) as file:
        file.write(page.encode())
    counts = ", ".join(f"{verdict} {count}" for verdict, count in tally.items()) or "none"
    log.warning("The papers' claims: %s.", counts)  # warnings are repeated when the run ends
