"""The stages that lead to tables: make data, train a shard, measure runs, and stack a sweep."""

import json
import logging
from dataclasses import replace
from importlib import import_module
from inspect import signature
from shutil import rmtree
from typing import Any, get_type_hints

import numpy as np
from pydantic import TypeAdapter

from neuropriors.arrays import Arrays
from neuropriors.errors import InputError
from neuropriors.replication.core.runs import Run, Shard
from neuropriors.replication.pipeline import storage
from neuropriors.replication.pipeline.stages import Context
from neuropriors.replication.pipeline.stored import fingerprint

log = logging.getLogger(__name__)


def data(context: Context, **call: Any) -> None:
    arrays = called(**call, data_dir=context.data_dir)
    storage.write_arrays(context.outputs[0], arrays, context.provenance)


def train(context: Context, group: str, seeds: list[int], **call: Any) -> None:
    (models,) = context.outputs
    # Only a job with the same spec may resume from what a killed one left.
    folder = models.with_suffix(".checkpoints")
    checkpoints = folder / fingerprint([json.dumps(context.spec)])
    shard = Shard(group, range(*seeds), context.device, checkpoints)
    runs = list(called(**call, data=data_of(context), shard=shard))
    if len(runs) > 1:  # a lone run may diverge by chance, and is counted beside the other shards'
        refuse_if_all_diverged(runs)
    if failed := sum(run.failed for run in runs):
        log.warning("%d of the %d runs in %s diverged.", failed, len(runs), models)
    storage.write_runs(models, runs, context.provenance)
    rmtree(folder, ignore_errors=True)


def measure(context: Context, skips: list[str], **call: Any) -> None:
    """A table of runs has `attrs["solved"]`, which is false if none of them solved its task."""
    runs = [*map(blank_if_failed, storage.read_runs(context.inputs["models"], skips))]
    refuse_if_all_diverged(runs)
    tables = called(**call, data=data_of(context), runs=runs, files=context.inputs["files"])
    solved = [t[name].any() for t in tables.values() for name in ("solved", "learned") if name in t]
    if runs and solved and not any(solved):
        log.warning("No run solved its task in %s.", ", ".join(map(str, context.outputs)))
    for path in context.outputs:
        tables[path.stem].attrs = {"solved": any(solved) or not solved} if runs else {}
        storage.write_parquet(path, tables[path.stem], context.provenance)


def stack(context: Context, values: list[dict[str, Any]]) -> None:
    """Stack one table of a sweep's points. `values` has the varied settings of each."""
    import pandas as pd  # which a training job has no use for

    tables = zip(map(storage.read_parquet, context.inputs["tables"]), values, strict=True)
    table = pd.concat([table.assign(**varied) for table, varied in tables])
    table = table[[*values[0], *table.columns.drop(list(values[0]))]]
    storage.write_parquet(context.outputs[0], table, context.provenance)


def called(module: str, function: str, settings: dict[str, Any], **offered: Any) -> Any:
    """Call a function with the arguments that it names. `settings` come as their annotated type."""
    found = getattr(import_module(module), function)
    if declared := get_type_hints(found).get("settings"):
        offered["settings"] = TypeAdapter(declared).validate_python(settings)
    return found(**{name: offered[name] for name in signature(found).parameters if name in offered})


def data_of(context: Context) -> Arrays:
    return storage.read_arrays(context.inputs["data"][0]) if context.inputs["data"] else {}


def refuse_if_all_diverged(runs: list[Run]) -> None:
    if runs and all(run.failed for run in runs):
        raise InputError(
            f"Every run diverged ({len(runs)} of {len(runs)}): its loss was no longer finite. "
            "Lower the learning rate."
        )


def blank_if_failed(run: Run) -> Run:
    """A run that diverged is there to be counted, but no analysis may see its last numbers."""
    if not run.failed:
        return run
    floats = {name: array for name, array in run.arrays.items() if array.dtype.kind in "fc"}
    blanks = {name: np.full_like(array, np.nan) for name, array in floats.items()}
    return replace(run, arrays=run.arrays | blanks)
