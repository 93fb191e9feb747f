"""Each claim as the report shows it: its verdict, the reason, and its values under each reading."""

from dataclasses import dataclass
from importlib import import_module
from math import isfinite
from typing import Any

import pandas as pd

from neuropriors.replication.core.claims import Claim, ClaimTest, claims_in
from neuropriors.replication.pipeline import catalogue
from neuropriors.replication.pipeline.stages.report.published import judged_by, listed, standing

STANDINGS = ["holds", "fails", "depends", "inconclusive", "untested"]


@dataclass(frozen=True)
class Part:
    """One value of a test, as text."""

    quantity: str
    value: str
    interval: str
    verdict: str  # on this value alone; empty if it is only shown

    @classmethod
    def of(cls, row: Any) -> "Part":
        value, low, high = (f"{number:{row.format}}" for number in (row.value, row.low, row.high))
        interval = f"{low} to {high}" if isfinite(row.low) else "none"
        is_exact = row.low == row.high
        value = value if isfinite(row.value) else "missing"
        return cls(row.quantity, value, "" if is_exact else interval, row.verdict)


@dataclass(frozen=True)
class Reading:
    name: str
    verdict: str
    note: str
    parts: list[Part]

    @property
    def reason(self) -> str:
        """How the verdict follows from the parts, or that it does not."""
        verdicts = {part.verdict for part in self.parts} - {""}
        if self.verdict == "untested":
            return "This run can't test it."
        if self.verdict == "holds":
            return "Every part of the test passes."
        if self.verdict == "fails":
            return "At least one part of the test fails."
        if "fails" in verdicts or verdicts == {"holds"}:
            alone = "fail" if "fails" in verdicts else "pass"
            return f"The values below {alone} the test, but these runs can't decide the claim."
        if any(part.verdict == "inconclusive" and part.interval != "none" for part in self.parts):
            return "An interval spans its threshold."
        return "These runs can't decide the claim."


@dataclass(frozen=True)
class Published:
    """What the record says of a claim. It is `pending` if it was judged by another test."""

    standing: str
    earlier: str  # the verdict of that other test
    commit: str
    values: dict[str, list[str]]  # by reading


@dataclass(frozen=True)
class JudgedClaim:
    id: str
    experiment: str
    stated: Claim
    standing: str
    depends_on: str
    readings: list[Reading]
    published: Published

    @property
    def tally(self) -> str:
        """The paper towards whose tally it counts, if any."""
        return self.stated.paper if self.stated.kind == "paper" else "none"

    @property
    def reason(self) -> str:
        if len(self.readings) == 1 or self.standing == "untested":
            return self.readings[0].reason
        verdicts = [reading.verdict for reading in self.readings]
        of_all = f"of the {len(verdicts)} readings of the paper"
        if self.depends_on:
            held = verdicts.count("holds")
            return f"It holds under {held} {of_all}. Decided by: {self.depends_on}."
        if self.standing != "inconclusive":
            return f"It {self.standing} under each {of_all}."
        if "fails" in verdicts:
            return f"It fails under {verdicts.count('fails')} {of_all}, and the rest are undecided."
        return f"It is undecided under each {of_all}."


def claims_of(experiment: str) -> list[ClaimTest]:
    if not catalogue.manifest(experiment).claim_tables:
        return []
    return claims_in(import_module(catalogue.module(experiment, "claims")))


def judged_claims(
    experiments: list[str],
    published: pd.DataFrame,
    claims: pd.DataFrame,
    readings: pd.DataFrame,
    values: pd.DataFrame,
) -> list[JudgedClaim]:
    """The claims of these experiments, from the record and a run's three tables of findings."""
    found = claims.assign(standing=standing(claims)).set_index("claim")
    record = published.assign(standing=standing(published))
    return [
        JudgedClaim(
            test.id,
            experiment,
            test.claim,
            found.standing[test.id],
            found.depends_on[test.id],
            readings_of(readings[readings.claim == test.id], values[values.claim == test.id]),
            on_record(test, record),
        )
        for experiment in experiments
        for test in claims_of(experiment)
    ]


def readings_of(readings: pd.DataFrame, values: pd.DataFrame) -> list[Reading]:
    def parts(reading: str) -> list[Part]:
        return [Part.of(row) for row in values[values.reading == reading].itertuples()]

    return [Reading(r.reading, r.verdict, r.note, parts(r.reading)) for r in readings.itertuples()]


def on_record(test: ClaimTest, record: pd.DataFrame) -> Published:
    if test.id not in record.index:
        return Published("pending", "", "", {})
    row = record.loc[test.id]
    if any(row[column] != now for column, now in judged_by(test.claim).items()):
        return Published("pending", row.standing, row.tables_at, {})
    return Published(row.standing, "", row.tables_at, listed(row.our_value))
