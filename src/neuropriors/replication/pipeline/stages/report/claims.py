"""Each claim with its outcomes: in this run, and at full scale as `make publish` recorded it."""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from math import isfinite
from pathlib import Path
from typing import Any

import pandas as pd

from neuropriors.replication.core.claims import ClaimTest, claims_in
from neuropriors.replication.core.findings import Findings
from neuropriors.replication.core.intervals import Estimate
from neuropriors.replication.core.verdicts import Value
from neuropriors.replication.pipeline import catalogue


class ShownReading:
    """A row of the table of readings, with its own among a claim's `values`."""

    def __init__(self, row: Any, values: pd.DataFrame) -> None:
        self.row = row
        self.values = [value_in(own) for own in values[values.reading == row.reading].itertuples()]
        self.deciding = next((value for value in self.values if value.name == row.quantity), None)


@dataclass(frozen=True)
class Outcome:
    """How a claim fared in one run. It is `pending` if that run did not put it to today's test."""

    verdict: str = "pending"
    reason: str = "This test has not been run at the papers' scale."
    row: Any = None  # of the table of claims
    readings: tuple[ShownReading, ...] = ()


class ShownClaim:
    """A claim in this `run`, and in the `record`, whose verdict lapses when the test changes."""

    def __init__(self, experiment: str, test: ClaimTest, run: Findings, record: Findings) -> None:
        self.id, self.experiment, self.stated = test.id, experiment, test.claim
        is_current = test.claim.test in set(record.claims.test[record.claims.claim == test.id])
        self.run = outcome(test.id, run)
        self.full = outcome(test.id, record) if is_current else Outcome()
        self.differs = self.full.verdict not in (self.run.verdict, "pending")
        # The paper towards whose tally it counts.
        self.tally = test.claim.paper if test.claim.kind == "paper" else "none"


def claims_of(experiment: str) -> list[ClaimTest]:
    if not catalogue.manifest(experiment).claim_tables:
        return []
    return claims_in(import_module(catalogue.module(experiment, "claims")))


def read_record(folder: Path) -> Findings:
    """The published findings. Their claims also have `test`, `why`, `control` and `quick`."""

    def read(name: str) -> pd.DataFrame:
        blank = {column: [""] for column in ("value", "low", "high", "least", "most")}
        return pd.read_csv(folder / f"{name}.tsv", sep="\t", keep_default_na=False, na_values=blank)

    return Findings(*map(read, Findings._fields))


def shown_claims(experiments: Iterable[str], run: Findings, record: Findings) -> list[ShownClaim]:
    """The claims of these experiments."""
    return [ShownClaim(name, test, run, record) for name in experiments for test in claims_of(name)]


def outcome(claim: str, findings: Findings) -> Outcome:
    claims, readings, values = (table[table.claim == claim] for table in findings)
    if claims.empty:
        return Outcome()
    (row,) = claims.itertuples()
    shown = tuple(ShownReading(own, values) for own in readings.itertuples())
    return Outcome(row.verdict, getattr(row, "why", row.reason), row, shown)


def value_in(row: Any) -> Value:
    """The value that a row of the table of values was written from."""
    is_exact = row.low == row.high or not isfinite(row.value)
    number = row.value if is_exact else Estimate(row.value, row.low, row.high)
    return Value(row.quantity, number, row.format, row.verdict or None, (row.least, row.most))


def with_statements(table: pd.DataFrame, claims: Iterable[ShownClaim]) -> pd.DataFrame:
    """The table of claims, with what each one says and how it fared at full scale."""
    by_id = {claim.id: claim for claim in claims}
    shown = [by_id[name] for name in table.claim]
    return table.assign(
        statement=[claim.stated.statement for claim in shown],
        source=[f"{catalogue.PAPERS[claim.stated.paper]}, {claim.stated.where}" for claim in shown],
        test=[claim.stated.test for claim in shown],
        full_scale_verdict=[claim.full.verdict for claim in shown],
        full_scale_reason=[claim.full.reason for claim in shown],
    )
