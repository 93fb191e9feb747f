"""Write the results page from the record, and from the sentences that explain its verdicts."""

import re
from pathlib import Path

import pandas as pd
import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from neuropriors.errors import InputError
from neuropriors.replication.pipeline import catalogue, paths
from publish.record import CLAIMS, SHOWN, recorded

HERE = Path(__file__).parent
EXPLANATIONS = HERE / "explanations.yaml"
VERDICTS = ["holds", "fails", "inconclusive", "untested"]


def render(folder: Path, explanations: Path = EXPLANATIONS) -> str:
    found = recorded(folder / "claims.tsv")
    claims = explained(found, explanations)
    tally = pd.crosstab(CLAIMS.paper, found.verdict.reindex(CLAIMS.index, fill_value="pending"))
    columns = [*VERDICTS, *tally.columns.difference(VERDICTS)]
    environment = Environment(
        loader=FileSystemLoader(HERE), undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters["text"] = as_text
    return environment.get_template("results.md.jinja").render(
        claims=claims,
        pending=CLAIMS.drop(found.index),
        tally=tally.reindex(CLAIMS.paper.unique()).reindex(columns=columns, fill_value=0),
        papers=catalogue.PAPERS,
        controls=recorded(folder / "controls.tsv"),
        compared=claims.join(recorded(folder / "quick.tsv").verdict.rename("quick"), how="inner"),
        shown=[panel for panel in SHOWN if (folder / f"{panel.id}.png").exists()],
        target=paths.VERDICTS,
    )


def explanations_in(path: Path) -> pd.DataFrame:
    written = pd.DataFrame.from_dict(yaml.safe_load(path.read_bytes()), orient="index")
    return written.reindex(columns=["verdict", "cause", "why"])


def explained(found: pd.DataFrame, path: Path) -> pd.DataFrame:
    """The findings with their claims. A sentence must never stand beside another verdict."""
    written = explanations_in(path).reindex(found.index)
    if outdated := found.index[found.verdict != written.verdict].tolist():
        raise InputError(
            f"{path} does not explain the recorded verdict of: {', '.join(outdated)}. "
            "Write each one's verdict and explanation there, and publish again."
        )
    return found.join(
        [CLAIMS.drop(columns=found.columns, errors="ignore"), written.drop(columns="verdict")]
    )


def as_text(words: str) -> str:
    """Keep Markdown from reading words as a table's bars, emphasis or a tag."""
    return re.sub(r"[|*<]", r"\\\g<0>", words)
