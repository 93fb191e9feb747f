"""Keep a full-scale run's findings and main figures as small files for the repository."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import yaml
from PIL import Image

from neuropriors.errors import InputError
from neuropriors.replication.core.findings import Findings
from neuropriors.replication.pipeline import catalogue
from neuropriors.replication.pipeline.stages.report.claims import claims_of
from neuropriors.replication.pipeline.storage import read_parquet
from neuropriors.replication.pipeline.stored import provenance

ROOT = Path(__file__).parents[1]
EXPERIMENTS = list(yaml.safe_load((ROOT / "config.yaml").read_bytes())["experiments"])
EXPLANATIONS = ROOT / "publish/explanations.yaml"
FIGURES = ["range/fig1", "range/fig2", "range/fig4", "range/fig5", "gem/s3"]


def record(paper: Path, quick: Path, folder: Path, explanations: Path = EXPLANATIONS) -> None:
    """Write the findings of the run in `paper` to `folder`, with the verdicts of `quick`."""
    needed = [paper / f"{name}.parquet" for name in Findings._fields] + [quick / "claims.parquet"]
    if missing := [str(path) for path in needed if not path.exists()]:
        raise InputError(f"Build the presets paper and quick first. Missing: {', '.join(missing)}")
    claims, readings, values, at_quick = map(read_parquet, needed)
    claims = claims.merge(pd.DataFrame(with_controls(paper)))
    claims["quick"] = claims.claim.map(at_quick.set_index("claim").verdict)
    claims["why"] = explained(claims, explanations)
    for name, table in Findings(claims, readings, values)._asdict().items():
        table.to_csv(folder / f"{name}.tsv", sep="\t", index=False, float_format="%.6g")
    for figure in FIGURES:
        with Image.open(paper / f"figures/{figure}.png") as image:
            small = image.convert("RGB").quantize(128)
            small.save(folder / f"{Path(figure).name}.png", optimize=True)


def with_controls(results: Path) -> Iterable[dict[str, str]]:
    """Each claim's test, its verdict on the claim's control, and the tables' commit."""
    for experiment in EXPERIMENTS:
        paths = {
            name: results / catalogue.table_path(experiment, name)
            for name in catalogue.manifest(experiment).claim_tables
        }
        tables = {name: read_parquet(path) for name, path in paths.items()}
        for test in claims_of(experiment):
            control = test.claim.control
            yield {
                "claim": test.id,
                "test": test.claim.test,
                "control": control.description if control else "",
                "control_verdict": test.judge(control.edit(tables)).verdict if control else "",
                "tables_at": commits(paths.values()),
            }


def explained(claims: pd.DataFrame, path: Path) -> list[str]:
    """Each claim's sentence. One must never stand beside a verdict that it was not written for."""
    written = yaml.safe_load(path.read_bytes())
    outdated = [
        f"{row.claim} ({row.verdict})"
        for row in claims.itertuples()
        if written.get(row.claim, {}).get("verdict") != row.verdict
    ]
    if outdated:
        raise InputError(
            f"{path} does not explain these verdicts: {', '.join(outdated)}. "
            "Write each one's verdict and explanation there, and publish again."
        )
    return [written[claim]["why"] for claim in claims.claim]


def commits(tables: Iterable[Path]) -> str:
    made = (provenance(table).get("commit") for table in tables)
    # A short hash keeps its "-dirty".
    return " ".join(sorted({re.sub(r"(?<=^\w{7})\w+", "", commit or "unknown") for commit in made}))
