"""Each table as the report offers it: a named CSV, with the meaning of its columns."""

import csv
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

import pandas as pd

from neuropriors.io.spreadsheet import with_text_as_text
from neuropriors.replication.pipeline import catalogue
from neuropriors.replication.pipeline.stages.report.attachments import Attachment
from neuropriors.replication.pipeline.stored import provenance

MOST_ROWS = 100_000
FINDINGS = {
    "claims": "One claim and its verdict, in words.",
    "readings": "One claim under one reading of its paper, with the value that decided it.",
    "values": "One value of a claim's test, under one reading.",
}


@dataclass(frozen=True)
class Table:
    id: str
    experiment: str  # empty for the findings, which belong to all
    name: str
    row: str  # a sentence on what a row is
    rows: int
    columns: dict[str, str]  # each with its meaning
    commit: str | None
    csv: Attachment

    @classmethod
    def of(cls, folder: Path, path: Path, frame: pd.DataFrame) -> "Table":
        """The table that is stored at `path`, which lies below a preset's `folder`."""
        experiment, name = "" if path.parent == folder else path.parent.name, path.stem
        analyses = catalogue.manifest(experiment).analyses.values() if experiment else ()
        row = next((a.tables[name] for a in analyses if name in a.tables), None) or FINDINGS[name]
        stem = f"{experiment}-{name}".lstrip("-")
        columns = {column: meaning(f"{experiment}/{name}", column) for column in frame}
        content = as_csv(frame) if len(frame) <= MOST_ROWS else None
        file = Attachment(f"{folder.name}-{stem}.csv", str(path), content)
        commit = provenance(path).get("commit")
        return cls(f"table-{stem}", experiment, name, row, len(frame), columns, commit, file)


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
