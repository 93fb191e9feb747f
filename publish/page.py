"""Write the results page from the record, and from the sentences that explain its verdicts."""

import re
from pathlib import Path

import pandas as pd
import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from neuropriors.errors import InputError
from neuropriors.replication.pipeline import catalogue
from neuropriors.replication.pipeline.stages.report.claims import STANDINGS
from neuropriors.replication.pipeline.stages.report.published import listed, recorded, standing
from publish.record import CLAIMS, SHOWN

HERE = Path(__file__).parent
EXPLANATIONS = HERE / "explanations.yaml"


def render(folder: Path, explanations: Path = EXPLANATIONS) -> str:
    found = recorded(folder / "claims.tsv")
    claims = explained(current(found), explanations)
    every = CLAIMS.assign(standing=standing(claims).reindex(CLAIMS.index, fill_value="pending"))
    environment = Environment(
        loader=FileSystemLoader(HERE), undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters.update(text=as_text, listed=listed, figure_name=catalogue.figure_name)
    controls, quick = (recorded(folder / name) for name in ("controls.tsv", "quick.tsv"))
    return environment.get_template("results.md.jinja").render(
        claims=claims.assign(standing=standing(claims)),
        every=every,
        outdated=found.drop(claims.index),
        tally=tally(every),
        papers=catalogue.PAPERS,
        readings=recorded(folder / "readings.tsv"),
        first_tests=recorded(folder / "first-tests.tsv"),
        controls=controls.assign(standing=standing(controls)),
        compared=every.loc[claims.index].join(standing(quick).rename("quick"), how="inner"),
        shown=[panel for panel in SHOWN if (folder / f"{panel.id}.png").exists()],
        target="results/{preset}/verdicts/{experiment}.parquet",
    )


def current(found: pd.DataFrame) -> pd.DataFrame:
    """The rows that were judged by today's test, over today's open settings."""
    columns = ["test", "settings"]
    same = (found[columns] == CLAIMS.loc[found.index, columns]).all(axis=1)
    return found[same].drop(columns=columns)


def tally(every: pd.DataFrame) -> pd.DataFrame:
    """How each paper's own claims stand."""
    stated = every[every.kind == "paper"]
    counts = pd.crosstab(stated.paper, stated.standing).reindex(stated.paper.unique())
    return counts.reindex(columns=[*STANDINGS, *counts.columns.difference(STANDINGS)], fill_value=0)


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
    return found.join([CLAIMS, written.drop(columns="verdict")])


def as_text(words: str) -> str:
    """Keep Markdown from reading words as a table's bars, emphasis or a tag."""
    return re.sub(r"[|*]", r"\\\g<0>", words).replace("<", "&lt;")
