"""Test one experiment's claims on its tables, under each of their readings."""

from dataclasses import replace
from importlib import import_module

from neuropriors.replication.core.claims import Judgement, claims_in
from neuropriors.replication.core.findings import claims_table, readings_table
from neuropriors.replication.pipeline.parquet import read_table, write_table
from neuropriors.replication.pipeline.stages.context import Context


def run(context: Context, module: str, names: list[str], decide: bool) -> None:
    tables = dict(zip(names, map(read_table, context.inputs), strict=True))
    judged = [(test, test.judge(tables)) for test in claims_in(import_module(module))]
    if not decide:
        judged = [(test, undecided(judgement)) for test, judgement in judged]
    verdicts, readings = context.outputs
    write_table(verdicts, claims_table(judged), context.provenance)
    write_table(readings, readings_table(judged), context.provenance)


def undecided(judgement: Judgement) -> Judgement:
    note = "This preset only tests the code."
    return Judgement(
        [(reading, replace(f, verdict="untested", note=note)) for reading, f in judgement.findings]
    )
