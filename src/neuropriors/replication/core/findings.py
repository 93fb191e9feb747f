"""Judged claims as the three tables that the pipeline stores."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from neuropriors.replication.core.claims import ClaimTest
from neuropriors.replication.core.verdicts import Finding, Judgement, Value, named

Judged = Sequence[tuple[ClaimTest, Judgement]]

RUNS: dict[str, type] = {"reason": str, "runs": int, "unsolved": int}
WORDS = ["claim", "verdict", "paper_value", "our_value", "note", "kind", "depends_on"]
CLAIMS = dict.fromkeys(WORDS, str) | RUNS
QUANTITY: dict[str, type] = dict.fromkeys(["claim", "reading", "verdict", "quantity"], str)
QUANTITY |= dict.fromkeys(["value", "low", "high"], float)
READINGS = QUANTITY | {"note": str, "counts": bool} | RUNS
VALUES = QUANTITY | {"format": str, "least": float, "most": float}


class Findings(NamedTuple):
    """A row a claim; a row for each of its readings; and a row for each value under a reading."""

    claims: pd.DataFrame
    readings: pd.DataFrame
    values: pd.DataFrame

    @classmethod
    def of(cls, judged: Judged) -> "Findings":
        return cls(claims_table(judged), readings_table(judged), values_table(judged))


def claims_table(judged: Judged) -> pd.DataFrame:
    """A row a claim, in words. Its runs are those of the counted reading with most unsolved."""
    rows = []
    for test, judgement in judged:
        counts = [(finding.unsolved, finding.runs) for _, finding in judgement.counted()]
        unsolved, runs = max(counts, default=(0, 0))
        rows.append(
            {
                "claim": test.id,
                "verdict": judgement.verdict,
                "paper_value": test.claim.paper_value,
                "our_value": in_words(judgement, lambda finding: finding.our_value),
                "note": in_words(judgement, lambda finding: finding.note),
                "kind": test.claim.kind,
                "depends_on": judgement.depends_on,
                "reason": judgement.reason,
                "runs": runs,
                "unsolved": unsolved,
            }
        )
    return pd.DataFrame(rows, columns=list(CLAIMS)).astype(CLAIMS)


def readings_table(judged: Judged) -> pd.DataFrame:
    """A row for each claim and reading, with the `quantity` that decided it as numbers."""
    rows = []
    for test, judgement in judged:
        for reading, found in judgement.findings:
            deciding = numbers(found.deciding or Value("", np.nan))
            beside = found.note, judgement.counts(reading), found.reason, found.runs, found.unsolved
            rows.append((test.id, named(reading), found.verdict, *deciding, *beside))
    return pd.DataFrame(rows, columns=list(READINGS)).astype(READINGS)


def values_table(judged: Judged) -> pd.DataFrame:
    """A row for every value under every reading. One that is only shown has no `verdict`."""
    rows = []
    for test, judgement in judged:
        for reading, finding in judgement.findings:
            for value in finding.values:
                verdict = "" if finding.verdict == "untested" else value.verdict or ""
                spec = value.spec.replace("d", ".0f")  # the column holds floats
                rows.append(
                    (test.id, named(reading), verdict, *numbers(value), spec, *value.bounds)
                )
    return pd.DataFrame(rows, columns=list(VALUES)).astype(VALUES)


def numbers(value: Value) -> tuple[str, float, float, float]:
    estimate = value.estimate
    return value.name, estimate.mean, estimate.low, estimate.high


def in_words(judgement: Judgement, part: Callable[[Finding], str]) -> str:
    """One part of the findings: once if they agree on it, or else under each reading."""
    texts = {named(reading): part(finding) for reading, finding in judgement.findings}
    if len(set(texts.values())) == 1:
        return texts.popitem()[1]
    return " ".join(f"({name}) {text.rstrip('.')}." for name, text in texts.items() if text)
