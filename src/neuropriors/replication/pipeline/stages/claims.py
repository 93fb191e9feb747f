"""Gather every experiment's verdicts into one table."""

import pandas as pd

from neuropriors.replication.pipeline.parquet import read_table, write_table
from neuropriors.replication.pipeline.stages.context import Context

COLUMNS = ["claim", "verdict", "paper_value", "our_value", "note"]


def run(context: Context) -> None:
    empty = pd.DataFrame(columns=COLUMNS, dtype=str)
    claims = pd.concat([empty, *map(read_table, context.inputs)])
    write_table(context.outputs[0], claims, context.provenance)
