"""Judged claims as the two tables that the pipeline stores."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from neuropriors.replication.core.claims import ClaimTest, Judgement, named
from neuropriors.replication.core.verdicts import Value

Judged = Iterable[tuple[ClaimTest, Judgement]]

CLAIMS = ["claim", "verdict", "paper_value", "our_value", "note", "kind", "depends_on"]
READINGS: dict[str, type] = dict.fromkeys(["claim", "reading", "verdict", "quantity"], str)
READINGS |= dict.fromkeys(["value", "low", "high"], float)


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
            numbers = vars(value.estimate).values()
            rows.append((test.id, named(reading), finding.verdict, value.name, *numbers))
    return pd.DataFrame(rows, columns=list(READINGS)).astype(READINGS)
