"""Turn data and runs into tables."""

import logging
from typing import Any

from neuropriors.replication.pipeline.npz import read_arrays, read_runs
from neuropriors.replication.pipeline.parquet import write_parquet
from neuropriors.replication.pipeline.stages import Context, bind

log = logging.getLogger(__name__)


def measure(context: Context, takes_files: bool, skips: list[str], **call: Any) -> None:
    """Each table's `attrs["runs"]` says if all its runs diverged, or none solved its task."""
    arrays = read_arrays(context.inputs["data"][0]) if context.inputs["data"] else {}
    runs = read_runs(context.inputs["models"], skips)
    files = {"files": context.inputs["files"]} if takes_files else {}
    tables = bind(**call)(arrays, runs, **files)
    solved = [t[name].any() for t in tables.values() for name in ("solved", "learned") if name in t]
    outcome = "unsolved" if solved and not any(solved) else "trained"
    outcome = "diverged" if all(run.failed for run in runs) else outcome
    if runs and outcome != "trained":
        folder = context.outputs[0].parent
        log.warning("No run solved its task in %s: %s.", folder, ", ".join(tables))
    for path in context.outputs:
        tables[path.stem].attrs = {"runs": outcome} if runs else {}
        write_parquet(path, tables[path.stem], context.provenance)
