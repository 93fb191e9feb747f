"""Test one experiment's claims under each of their readings, and gather every experiment's."""

from dataclasses import replace
from importlib import import_module

import pandas as pd

from neuropriors.replication.core.claims import Judgement, claims_in
from neuropriors.replication.core.findings import claims_table, readings_table
from neuropriors.replication.pipeline.parquet import read_parquet, write_parquet
from neuropriors.replication.pipeline.stages import Context


def verdicts(context: Context, module: str, names: list[str], decide: bool) -> None:
    tables = dict(zip(names, map(read_parquet, context.inputs["tables"]), strict=True))
    judged = [(test, test.judge(tables)) for test in claims_in(import_module(module))]
    if not decide:
        judged = [(test, undecided(judgement)) for test, judgement in judged]
    for path, table in zip(context.outputs, (claims_table, readings_table), strict=True):
        write_parquet(path, table(judged), context.provenance)


def undecided(judgement: Judgement) -> Judgement:
    note = "This preset only tests the code."
    return Judgement(
        [(reading, replace(f, verdict="untested", note=note)) for reading, f in judgement.findings]
    )


def claims(context: Context) -> None:
    empty = {"tables": claims_table([]), "readings": readings_table([])}
    for path, kind in zip(context.outputs, empty, strict=True):
        table = pd.concat([empty[kind], *map(read_parquet, context.inputs[kind])])
        write_parquet(path, table, context.provenance)
