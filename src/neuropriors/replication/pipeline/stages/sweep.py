"""Stack one table of a sweep's points."""

from typing import Any

import pandas as pd

from neuropriors.replication.pipeline.parquet import read_parquet, write_parquet
from neuropriors.replication.pipeline.stages import Context


def sweep_table(context: Context, values: list[dict[str, Any]]) -> None:
    """`values` has the varied settings of each input."""
    tables = zip(map(read_parquet, context.inputs["tables"]), values, strict=True)
    table = pd.concat([table.assign(**varied) for table, varied in tables])
    table = table[[*values[0], *table.columns.drop(list(values[0]))]]
    write_parquet(context.outputs[0], table, context.provenance)
