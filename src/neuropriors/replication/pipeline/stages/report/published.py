"""The published verdicts at the papers' scale, which `make publish` records in docs/results/."""

import re
from pathlib import Path

import pandas as pd

from neuropriors.replication.core.claims import Claim


def recorded(path: Path | None = None) -> pd.DataFrame:
    """One of the record's tables, by claim. A copy of the project may have no record."""
    if path is None or not path.exists():
        return pd.DataFrame(columns=["verdict", "depends_on"], dtype=str)
    return pd.read_csv(path, sep="\t", index_col="claim", dtype=str, keep_default_na=False)


def judged_by(claim: Claim) -> dict[str, str]:
    """The record's columns that say what was judged. A verdict lapses when either changes."""
    return {"test": claim.test, "settings": ", ".join(claim.readings)}


def standing(found: pd.DataFrame) -> pd.Series:
    """The verdicts, with those that an open setting decides counted apart."""
    return found.verdict.mask(found.depends_on != "", "depends")


def listed(values: str) -> dict[str, list[str]]:
    """The recorded values of a claim one by one, under each reading in which they differ.

    >>> listed("(code: a) rise: 0.5 [0.4, 0.6]; fall: 1. (code: b) rise: 2.")
    {'code: a': ['rise: 0.5 [0.4, 0.6]', 'fall: 1'], 'code: b': ['rise: 2']}
    >>> listed("rise (of Q): 2")
    {'': ['rise (of Q): 2']}
    """
    readings = re.findall(r"(?:^| )\((.+?)\) (.+?)\.(?= \(|$)", values) if values[:1] == "(" else []
    return {reading: own.split("; ") for reading, own in readings or [("", values)]}
