"""Write the results page from the record."""

import re
from collections import Counter
from pathlib import Path
from typing import get_args

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from neuropriors.replication.core.verdicts import Verdict
from neuropriors.replication.pipeline import catalogue
from neuropriors.replication.pipeline.stages.report.claims import (
    Outcome,
    ShownReading,
    read_record,
    shown_claims,
)
from publish.record import EXPERIMENTS, FIGURES


def render(folder: Path) -> str:
    record = read_record(folder)
    claims = shown_claims(EXPERIMENTS, record, record)
    stated = [claim for claim in claims if claim.stated.kind == "paper"]
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent), undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters.update(text=as_text, figure_name=catalogue.figure_name)
    mosaics = catalogue.figures(catalogue.panels(EXPERIMENTS))
    return environment.get_template("results.md.jinja").render(
        claims=claims,
        stated=stated,
        verdicts=get_args(Verdict),
        papers=catalogue.PAPERS,
        former=Counter(by_former_rule(claim.full) for claim in stated),
        figures={figure.partition("/")[2]: mosaics[figure] for figure in FIGURES},
        commits=sorted(set(" ".join(record.claims.tables_at).split())),
    )


def by_former_rule(outcome: Outcome) -> str:
    """The verdict if every reading counted, every run had to learn, and every interval to pass."""
    verdicts = set(map(reading_by_former_rule, outcome.readings))
    if len(verdicts) == 1:
        return verdicts.pop()
    return "depends" if "holds" in verdicts else "inconclusive"


def reading_by_former_rule(reading: ShownReading) -> str:
    spans_a_level = any(
        value.estimate.low <= value.bounds[0] or value.estimate.high >= value.bounds[1]
        for value in reading.values
        if value.estimate.low < value.estimate.high
    )
    if reading.row.unsolved or (reading.row.verdict == "holds" and spans_a_level):
        return "inconclusive"
    return reading.row.verdict


def as_text(words: object) -> str:
    """Keep Markdown from reading words as a table's bars, emphasis or a tag."""
    return re.sub(r"[|*]", r"\\\g<0>", str(words)).replace("<", "&lt;")
