"""Train one shard."""

import logging
from typing import Any

from neuropriors.replication.core.runs import Shard
from neuropriors.replication.pipeline.npz import read_arrays, write_runs
from neuropriors.replication.pipeline.stages.bind import bind
from neuropriors.replication.pipeline.stages.context import Context

log = logging.getLogger(__name__)


def run(context: Context, group: str, seeds: list[int], **call: Any) -> None:
    data = read_arrays(context.inputs[0]) if context.inputs else {}
    runs = bind(**call)(data, Shard(group, range(*seeds), context.device))
    if failed := sum(run.failed for run in runs):
        log.warning("%d of %d runs failed, and are recorded as failed", failed, len(runs))
    write_runs(context.outputs[0], runs, context.provenance)
