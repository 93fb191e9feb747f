"""Keep a run's verdicts, controls and main panels as small files that can be committed."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import yaml
from PIL import Image

from neuropriors.replication.pipeline import catalogue
from neuropriors.replication.pipeline.audit import parquet_provenance
from neuropriors.replication.pipeline.parquet import read_table
from neuropriors.replication.pipeline.stages.report import claims_of
from publish.controls import CONTROLS

CONFIG = Path(__file__).parents[1] / "config.yaml"
EXPERIMENTS = list(yaml.safe_load(CONFIG.read_bytes())["experiments"])
CLAIMS = pd.DataFrame(
    {"experiment": name, "id": test.id, **vars(test.claim)}
    for name in EXPERIMENTS
    for test in claims_of(name)
).set_index("id")
PANELS = {panel.id: panel for name in EXPERIMENTS for panel in catalogue.manifest(name).panels}
SHOWN = [PANELS[i] for i in ("fig2b", "fig2c", "fig3d", "fig3f", "x6", "s2d", "s4e", "s6a", "s7a")]


def record(paper: Path, quick: Path, folder: Path) -> None:
    """Replace what `folder` says of the experiments built in those two folders of results."""
    for path in paper.glob("verdicts/*.parquet"):
        tables = claim_tables(paper, path.stem)
        made = {"tables_at": commits(tables.values()), "verdicts_at": commits([path])}
        update(folder / "claims.tsv", read_table(path).assign(**made))
        for control in CONTROLS:
            if control.experiment == path.stem:
                found = {"claim": control.claim, "control": control.description}
                found |= control.outcome(tables)
                update(folder / "controls.tsv", pd.DataFrame([found]))
    for path in quick.glob("verdicts/*.parquet"):
        update(folder / "quick.tsv", read_table(path)[["claim", "verdict"]])
    for panel in SHOWN:
        for path in paper.glob(f"panels/*/{panel.id}.png"):
            with Image.open(path) as image:
                image.convert("RGB").quantize(128).save(folder / path.name, optimize=True)


def claim_tables(results: Path, experiment: str) -> dict[str, Path]:
    """The tables behind an experiment's verdicts. Another's is named as EXPERIMENT/TABLE."""
    return {
        name: results / "tables" / ("" if "/" in name else experiment) / f"{name}.parquet"
        for name in catalogue.manifest(experiment).claim_tables
    }


def recorded(path: Path) -> pd.DataFrame:
    """One of the record's tables, by claim."""
    if not path.exists():
        return pd.DataFrame(columns=["verdict"], dtype=str)
    return pd.read_csv(path, sep="\t", index_col="claim", dtype=str, keep_default_na=False)


def update(path: Path, rows: pd.DataFrame) -> None:
    """Replace these claims' rows, and keep the others, in the order of the manifests."""
    table = pd.concat([rows.set_index("claim"), recorded(path)])
    newest = table[~table.index.duplicated()].reindex(CLAIMS.index).dropna(how="all")
    newest.to_csv(path, sep="\t", index_label="claim")


def commits(tables: Iterable[Path]) -> str:
    made = (json.loads(parquet_provenance(table)).get("commit") for table in tables)
    # A short hash keeps its "-dirty".
    return " ".join(sorted({re.sub(r"(?<=^\w{7})\w+", "", commit or "unknown") for commit in made}))
