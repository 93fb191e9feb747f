"""Each table as the report offers it: a named CSV, with the meaning of its columns."""

import csv
from collections import ChainMap
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

import pandas as pd

from neuropriors.io.cells import with_text_as_text
from neuropriors.replication.pipeline import catalogue
from neuropriors.replication.pipeline.stages.report.attachments import Attachment
from neuropriors.replication.pipeline.stored import provenance

MOST_ROWS = 100_000
FINDINGS = {
    "claims": "One claim and its verdict, in words.",
    "readings": "One claim under one reading of its paper, with the value that decided it.",
    "values": "One value of a claim's test, under one reading.",
}


class ShownTable:
    """The table that is stored at `path`, which lies below a preset's `folder`."""

    def __init__(self, folder: Path, path: Path, frame: pd.DataFrame) -> None:
        experiment = "" if path.parent == folder else path.parent.name  # findings belong to all
        stem = f"{experiment}-{path.stem}".lstrip("-")
        self.id, self.experiment, self.name = f"table-{stem}", experiment, path.stem
        analyses = catalogue.manifest(experiment).analyses.values() if experiment else ()
        sentences = ChainMap(*(analysis.tables for analysis in analyses), FINDINGS)
        self.row, self.rows = sentences[self.name], len(frame)
        self.columns = {column: meaning(f"{experiment}/{self.name}", column) for column in frame}
        self.commit = provenance(path).get("commit")
        content = as_csv(frame) if len(frame) <= MOST_ROWS else None
        self.csv = Attachment(f"{folder.name}-{stem}.csv", str(path), content)


def as_csv(frame: pd.DataFrame) -> bytes:
    """Text is quoted and is never a formula. The byte order mark tells Excel that it is UTF-8."""
    # By way of text, or a single-precision 0.1 would be written as 0.10000000149.
    single = frame.select_dtypes("float32").astype(str).astype(float)
    safe = with_text_as_text(frame.assign(**single))
    return safe.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC).encode("utf-8-sig")


def meaning(table: str, column: str) -> str:
    """What the first line of columns.tsv that matches EXPERIMENT/TABLE says of a column."""
    for line in glossary():
        if column in line["columns"].split() and fnmatchcase(table, line["tables"]):
            return line["meaning"]
    return ""


@cache
def glossary() -> list[dict[str, str]]:
    with Path(__file__).with_name("columns.tsv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
