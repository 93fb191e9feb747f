"""Keep a run's verdicts, readings, controls and main panels as small files for the repository."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import yaml
from PIL import Image

from neuropriors.replication.core.claims import ClaimTest, Control
from neuropriors.replication.core.findings import in_words
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Judgement, named
from neuropriors.replication.pipeline import catalogue
from neuropriors.replication.pipeline.audit import provenance
from neuropriors.replication.pipeline.parquet import read_parquet
from neuropriors.replication.pipeline.stages.report.claims import claims_of
from neuropriors.replication.pipeline.stages.report.published import judged_by, recorded

CONFIG = Path(__file__).parents[1] / "config.yaml"
EXPERIMENTS = list(yaml.safe_load(CONFIG.read_bytes())["experiments"])
CLAIMS = pd.DataFrame(
    {"id": test.id, "experiment": name} | judged_by(test.claim) | vars(test.claim)
    for name in EXPERIMENTS
    for test in claims_of(name)
).set_index("id")
PANELS = {panel.id: panel for name in EXPERIMENTS for panel in catalogue.manifest(name).panels}
SHOWN = [
    PANELS[name]
    for name in ("fig2b", "fig2c", "fig3d", "fig3f", "x12b", "x6", "s2d", "s4e", "s6a", "s7a")
]

Row = dict[str, str]


def record(paper: Path, quick: Path, folder: Path) -> None:
    """Replace what `folder` says of the experiments whose tables are in those two folders."""
    for experiment in EXPERIMENTS:
        paths = claim_tables(paper, experiment)
        if all(path.exists() for path in paths.values()):
            tables = {name: read_parquet(path) for name, path in paths.items()}
            for test in claims_of(experiment):
                for name, rows in rows_of(test, tables).items():
                    made = pd.DataFrame(rows).assign(tables_at=commits(paths.values()))
                    update(folder / f"{name}.tsv", made.assign(claim=test.id))
    for path in quick.glob("verdicts/*.parquet"):
        update(folder / "quick.tsv", read_parquet(path)[["claim", "verdict", "depends_on"]])
    for panel in SHOWN:
        for path in paper.glob(f"panels/*/{panel.id}.png"):
            with Image.open(path) as image:
                image.convert("RGB").quantize(128).save(folder / path.name, optimize=True)


def rows_of(test: ClaimTest, tables: Tables) -> dict[str, list[Row]]:
    """A claim's rows in each table of the record."""
    claim, judgement = test.claim, test.judge(tables)
    rows = {"claims": [outcome(judgement) | judged_by(claim)]}
    if claim.readings:
        rows["readings"] = [
            {"reading": named(reading), "verdict": found.verdict, "our_value": found.our_value}
            for reading, found in judgement.findings
        ]
    if claim.first:
        rows["first-tests"] = [outcome(Judgement([({}, claim.first.function(tables))]))]
    if isinstance(claim.control, Control):
        rows["controls"] = [outcome(test.judge(claim.control.edit(tables)))]
    return rows


def outcome(judgement: Judgement) -> Row:
    return {
        "verdict": judgement.verdict,
        "depends_on": judgement.depends_on,
        "our_value": in_words(judgement, lambda finding: finding.our_value),
        "note": in_words(judgement, lambda finding: finding.note),
    }


def claim_tables(results: Path, experiment: str) -> dict[str, Path]:
    """The tables behind an experiment's verdicts. Another's is named as EXPERIMENT/TABLE."""
    return {
        name: results / "tables" / ("" if "/" in name else experiment) / f"{name}.parquet"
        for name in catalogue.manifest(experiment).claim_tables
    }


def update(path: Path, rows: pd.DataFrame) -> None:
    """Replace these claims' rows, and keep the others, in the order of the experiments."""
    new = rows.set_index("claim")
    table = pd.concat([new, recorded(path).drop(new.index, errors="ignore")])
    table.loc[CLAIMS.index[CLAIMS.index.isin(table.index)]].to_csv(
        path, sep="\t", index_label="claim"
    )


def commits(tables: Iterable[Path]) -> str:
    made = (provenance(table).get("commit") for table in tables)
    # A short hash keeps its "-dirty".
    return " ".join(sorted({re.sub(r"(?<=^\w{7})\w+", "", commit or "unknown") for commit in made}))
