"""Gather every experiment's verdicts into one table, and its readings into another."""

import pandas as pd

from neuropriors.replication.core.findings import claims_table, readings_table
from neuropriors.replication.pipeline.parquet import read_table, write_table
from neuropriors.replication.pipeline.stages.context import Context


def run(context: Context) -> None:
    """The inputs are each experiment's verdicts and then its readings."""
    for first, empty in enumerate([claims_table([]), readings_table([])]):
        table = pd.concat([empty, *map(read_table, context.inputs[first::2])])
        write_table(context.outputs[first], table, context.provenance)
