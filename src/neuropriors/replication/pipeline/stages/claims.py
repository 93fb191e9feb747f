"""Test one experiment's claims under each of their readings, and gather every experiment's."""

from dataclasses import replace
from importlib import import_module

import pandas as pd

from neuropriors.replication.core.claims import claims_in
from neuropriors.replication.core.findings import Findings
from neuropriors.replication.core.verdicts import Judgement
from neuropriors.replication.pipeline.stages import Context
from neuropriors.replication.pipeline.storage import read_parquet, write_parquet


def verdicts(context: Context, module: str, names: list[str], decide: bool) -> None:
    tables = dict(zip(names, map(read_parquet, context.inputs["tables"]), strict=True))
    judged = [(test, test.judge(tables)) for test in claims_in(import_module(module))]
    if not decide:
        judged = [(test, undecided(judgement)) for test, judgement in judged]
    for path, table in zip(context.outputs, Findings.of(judged), strict=True):
        write_parquet(path, table, context.provenance)


def undecided(judgement: Judgement) -> Judgement:
    doubt = "This preset only tests the code."
    findings = [(r, replace(f, verdict="untested", doubt=doubt)) for r, f in judgement.findings]
    return replace(judgement, findings=findings)


def claims(context: Context) -> None:
    """The inputs are the three tables of one experiment after another."""
    for at, (path, empty) in enumerate(zip(context.outputs, Findings.of([]), strict=True)):
        parts = map(read_parquet, context.inputs["tables"][at :: len(context.outputs)])
        write_parquet(path, pd.concat([empty, *parts]), context.provenance)
