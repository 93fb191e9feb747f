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
from neuropriors.replication.pipeline.stages.report.claims import claims_of, read_record
from neuropriors.replication.pipeline.storage import read_parquet
from neuropriors.replication.pipeline.stored import provenance

ROOT = Path(__file__).parents[1]
EXPERIMENTS = list(yaml.safe_load((ROOT / "config.yaml").read_bytes())["experiments"])
EXPLANATIONS = ROOT / "publish/explanations.yaml"
FIGURES = ["range/fig1", "range/fig2", "range/fig4", "range/fig5", "gem/s3"]


def record(paper: Path, quick: Path, folder: Path, explanations: Path = EXPLANATIONS) -> None:
    """Replace what `folder` says of the experiments judged in `paper`, and keep the rest."""
    judged = [name for name in EXPERIMENTS if (paper / f"verdicts/{name}.parquet").exists()]
    runs = [findings_of(paper, experiment) for experiment in judged]
    every = zip(read_record(folder), *runs, strict=True)
    claims, readings, values = (updated(old, new) for old, *new in every)
    for path in quick.glob("verdicts/*.parquet"):
        verdicts = read_parquet(path).set_index("claim").verdict
        claims["quick"] = claims.claim.map(verdicts).fillna(claims.quick)
    claims["why"] = explained(claims, explanations)
    for name, table in Findings(claims, readings, values)._asdict().items():
        table.to_csv(folder / f"{name}.tsv", sep="\t", index=False, float_format="%.6g")
    for figure in FIGURES:
        for path in paper.glob(f"figures/{figure}.png"):
            with Image.open(path) as image:
                image.convert("RGB").save(folder / path.name, optimize=True)


def findings_of(results: Path, experiment: str) -> Findings:
    """An experiment's findings, with each claim's test, its control and its tables' commit."""
    claims, readings, values = (
        read_parquet(results / f"{kind}/{experiment}.parquet")
        for kind in ("verdicts", "readings", "values")
    )
    paths = {
        name: results / catalogue.table_path(experiment, name)
        for name in catalogue.manifest(experiment).claim_tables
    }
    tables = {name: read_parquet(path) for name, path in paths.items()}
    rows = []
    for test in claims_of(experiment):
        row = {"claim": test.id, "test": test.claim.test, "tables_at": commits(paths.values())}
        if control := test.claim.control:
            row["control"] = control.description
            row["control_verdict"] = test.judge(control.edit(tables)).verdict
        rows.append(row)
    return Findings(claims.merge(pd.DataFrame(rows)), readings, values)


def updated(old: pd.DataFrame, new: list[pd.DataFrame]) -> pd.DataFrame:
    """`old` with the rows of the claims in `new` replaced, in the order of today's claims."""
    replaced = {claim for table in new for claim in table.claim}
    table = pd.concat([old[~old.claim.isin(replaced)], *new])
    order = pd.DataFrame({"claim": [test.id for name in EXPERIMENTS for test in claims_of(name)]})
    return order.merge(table)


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
