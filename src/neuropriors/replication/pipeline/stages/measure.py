"""Turn data and runs into tables."""

from typing import Any

from neuropriors.replication.pipeline.npz import read_arrays, read_runs
from neuropriors.replication.pipeline.parquet import write_table
from neuropriors.replication.pipeline.stages.bind import bind
from neuropriors.replication.pipeline.stages.context import Context


def run(context: Context, data: int, models: int, takes_files: bool, **call: Any) -> None:
    """The inputs are `data` data files, then `models` shards, then the user's files."""
    arrays = read_arrays(context.inputs[0]) if data else {}
    runs = read_runs(context.inputs[data : data + models])
    files = {"files": context.inputs[data + models :]} if takes_files else {}
    tables = bind(**call)(arrays, runs, **files)
    for path in context.outputs:
        write_table(path, tables[path.stem], context.provenance)
