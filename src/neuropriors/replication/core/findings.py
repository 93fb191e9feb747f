"""Judged claims as the three tables that the pipeline stores."""

from collections.abc import Callable, Iterable
from math import nan
from typing import Any, NamedTuple, Self

import pandas as pd

from neuropriors.replication.core.claims import ClaimTest
from neuropriors.replication.core.verdicts import Finding, Judgement, Value, named

RUNS: dict[str, type] = {"reason": str, "runs": int, "unsolved": int}
WORDS = ["claim", "verdict", "paper_value", "our_value", "note", "kind", "depends_on"]
CLAIMS = dict.fromkeys(WORDS, str) | RUNS
QUANTITY: dict[str, type] = dict.fromkeys(["claim", "reading", "verdict", "quantity"], str)
QUANTITY |= dict.fromkeys(["value", "low", "high"], float)
READINGS = QUANTITY | {"note": str, "counts": bool} | RUNS
VALUES = QUANTITY | {"format": str, "least": float, "most": float}


class Findings(NamedTuple):
    """A row a claim; a row a reading, with the `quantity` that decided it; and a row a value."""

    claims: pd.DataFrame
    readings: pd.DataFrame
    values: pd.DataFrame

    @classmethod
    def of(cls, judged: Iterable[tuple[ClaimTest, Judgement]]) -> Self:
        claims, readings, values = [], [], []
        for test, judgement in judged:
            claims.append(summary(test, judgement))
            for reading, found in judgement.findings:
                names = test.id, named(reading)
                deciding = numbers(found.deciding or Value("", nan))
                beside = found.note, judgement.counts(reading), found.reason, found.runs
                readings.append((*names, found.verdict, *deciding, *beside, found.unsolved))
                for value in found.values:  # one that is only shown has no verdict
                    verdict = "" if found.verdict == "untested" else value.verdict or ""
                    spec = value.spec.replace("d", ".0f")  # the column holds floats
                    values.append((*names, verdict, *numbers(value), spec, *value.bounds))
        tables = (claims, CLAIMS), (readings, READINGS), (values, VALUES)
        return cls(*(pd.DataFrame(rows, columns=[*types]).astype(types) for rows, types in tables))


def summary(test: ClaimTest, judgement: Judgement) -> dict[str, Any]:
    """A claim's row, in words. Its runs are those of the counted reading with most unsolved."""
    counts = [(finding.unsolved, finding.runs) for _, finding in judgement.counted()]
    unsolved, runs = max(counts, default=(0, 0))
    return {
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


def numbers(value: Value) -> tuple[str, float, float, float]:
    estimate = value.estimate
    return value.name, estimate.mean, estimate.low, estimate.high


def in_words(judgement: Judgement, part: Callable[[Finding], str]) -> str:
    """One part of the findings: once if they agree on it, or else under each reading."""
    texts = {named(reading): part(finding) for reading, finding in judgement.findings}
    if len(set(texts.values())) == 1:
        return texts.popitem()[1]
    return " ".join(f"({name}) {text.rstrip('.')}." for name, text in texts.items() if text)
