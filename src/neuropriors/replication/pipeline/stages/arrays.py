"""The stages that store arrays: make an experiment's data, and train one shard."""

import json
import logging
from hashlib import sha256
from shutil import rmtree
from typing import Any

from neuropriors.replication.core.runs import Shard
from neuropriors.replication.pipeline.npz import read_arrays, write_arrays, write_runs
from neuropriors.replication.pipeline.stages import Context, bind

log = logging.getLogger(__name__)


def data(context: Context, **call: Any) -> None:
    write_arrays(context.outputs[0], bind(**call)(context.data_dir), context.provenance)


def train(context: Context, group: str, seeds: list[int], **call: Any) -> None:
    (models,) = context.outputs
    arrays = read_arrays(context.inputs["data"][0]) if context.inputs["data"] else {}
    # Only a job with the same spec may resume from what a killed one left.
    folder, spec = models.with_suffix(".checkpoints"), json.loads(context.provenance)["spec"]
    checkpoints = folder / sha256(json.dumps(spec).encode()).hexdigest()[:16]
    runs = bind(**call)(arrays, Shard(group, range(*seeds), context.device, checkpoints))
    if failed := sum(run.failed for run in runs):
        log.info("%d of %d runs failed, and are recorded as failed", failed, len(runs))
    write_runs(models, runs, context.provenance)
    rmtree(folder, ignore_errors=True)
