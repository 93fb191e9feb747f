"""One offline page: the verdicts, then every figure with its captions and tables."""

from base64 import b64encode
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from neuropriors.replication.pipeline import catalogue, paths
from neuropriors.replication.pipeline.atomic import replacing
from neuropriors.replication.pipeline.parquet import read_table
from neuropriors.replication.pipeline.stages.context import Context


def run(context: Context, preset: str, caveat: str, experiments: list[str], template: str) -> None:
    """`template` is the template's checksum, there so that an edit to it rebuilds the page."""
    manifests = {name: catalogue.manifest(name) for name in experiments}
    findings = read_table(Path(paths.CLAIMS.format(preset=preset))).set_index("claim")
    figures = catalogue.figures(experiments)
    panels = {panel.id: panel for mosaic in figures.values() for _, panel in mosaic}
    claims = [claim for manifest in manifests.values() for claim in manifest.claims]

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
        tally=findings.verdict.value_counts().to_dict(),
    )
    with replacing(context.outputs[0]) as file:
        file.write(page.encode())
