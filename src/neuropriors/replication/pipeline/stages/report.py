"""One offline page: the verdicts, then every figure with its captions and tables."""

from base64 import b64encode
from importlib import import_module
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from neuropriors.replication.core.claims import ClaimTest, claims_in
from neuropriors.replication.pipeline import catalogue, paths
from neuropriors.replication.pipeline.atomic import replacing
from neuropriors.replication.pipeline.config import package
from neuropriors.replication.pipeline.parquet import read_table
from neuropriors.replication.pipeline.stages.context import Context


def claims_of(experiment: str) -> list[ClaimTest]:
    if not catalogue.manifest(experiment).claim_tables:
        return []
    return claims_in(import_module(f"{package(experiment)}.claims"))


def run(context: Context, preset: str, caveat: str, experiments: list[str], template: str) -> None:
    """`template` is the template's checksum, there so that an edit to it rebuilds the page."""
    manifests = {name: catalogue.manifest(name) for name in experiments}
    findings = read_table(Path(paths.CLAIMS.format(preset=preset))).set_index("claim")
    figures = catalogue.figures(experiments)
    panels = {panel.id: panel for mosaic in figures.values() for _, panel in mosaic}
    claims = [(name, test) for name in experiments for test in claims_of(name)]

    standing = findings.verdict.mask(findings.depends_on != "", "depends")

    def picture(paper: str, figure: str) -> str:
        png = Path(paths.FIGURE_PNG.format(preset=preset, paper=paper, figure=figure))
        return f"data:image/png;base64,{b64encode(png.read_bytes()).decode()}"

    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    page = environment.get_template("report.html.jinja").render(
        preset=preset,
        caveat=caveat,
        provenance=context.provenance,
        papers=catalogue.PAPERS,
        manifests=manifests,
        figures=figures,
        panels=panels,
        picture=picture,
        claims=claims,
        findings=findings.to_dict("index"),
        tally=standing[findings.kind == "paper"].value_counts().to_dict(),
    )
    with replacing(context.outputs[0]) as file:
        file.write(page.encode())
