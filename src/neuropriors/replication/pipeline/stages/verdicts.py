"""Test one experiment's claims on its tables."""

from dataclasses import asdict, replace

import pandas as pd

from neuropriors.replication.pipeline.parquet import read_table, write_table
from neuropriors.replication.pipeline.stages.context import Context, find

UNDECIDED = "This preset only tests the code."


def run(
    context: Context, module: str, names: list[str], paper_values: list[list[str]], decide: bool
) -> None:
    tables = dict(zip(names, map(read_table, context.inputs), strict=True))
    rows = []
    for claim, paper_value in paper_values:
        finding = find(module, claim.replace("-", "_"))(tables)
        if not decide:
            finding = replace(finding, verdict="untested", note=UNDECIDED)
        rows.append({"claim": claim, "paper_value": paper_value, **asdict(finding)})
    write_table(context.outputs[0], pd.DataFrame(rows), context.provenance)
