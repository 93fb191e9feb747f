"""Judged claims as the three tables that the pipeline stores."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from neuropriors.replication.core.claims import ClaimTest, Judgement, named
from neuropriors.replication.core.verdicts import Value

Judged = Iterable[tuple[ClaimTest, Judgement]]

CLAIMS = ["claim", "verdict", "paper_value", "our_value", "note", "kind", "depends_on"]
QUANTITY: dict[str, type] = dict.fromkeys(["claim", "reading", "verdict", "quantity"], str)
QUANTITY |= dict.fromkeys(["value", "low", "high"], float)
READINGS = QUANTITY | {"note": str}
VALUES = QUANTITY | {"format": str}


def claims_table(judged: Judged) -> pd.DataFrame:
    """A row a claim, in words."""
    rows = [
        (
            test.id,
            judgement.verdict,
            test.claim.paper_value,
            judgement.in_words(lambda finding: finding.our_value),
            judgement.in_words(lambda finding: finding.note),
            test.claim.kind,
            judgement.depends_on,
        )
        for test, judgement in judged
    ]
    return pd.DataFrame(rows, columns=CLAIMS, dtype=str)


def readings_table(judged: Judged) -> pd.DataFrame:
    """A row for each claim and reading, with the `quantity` that decided it as numbers."""
    rows = []
    for test, judgement in judged:
        for reading, finding in judgement.findings:
            value = finding.deciding or Value("", np.nan)
            row = test.id, named(reading), finding.verdict, *numbers(value), finding.note
            rows.append(row)
    return pd.DataFrame(rows, columns=list(READINGS)).astype(READINGS)


def values_table(judged: Judged) -> pd.DataFrame:
    """A row for every value under every reading. One that is only shown has no `verdict`."""
    rows = []
    for test, judgement in judged:
        for reading, finding in judgement.findings:
            for value in finding.values:
                verdict = "" if finding.verdict == "untested" else value.verdict or ""
                spec = value.spec.replace("d", ".0f")  # the column holds floats
                rows.append((test.id, named(reading), verdict, *numbers(value), spec))
    return pd.DataFrame(rows, columns=list(VALUES)).astype(VALUES)


def numbers(value: Value) -> tuple[str, float, float, float]:
    estimate = value.estimate
    return value.name, estimate.mean, estimate.low, estimate.high
