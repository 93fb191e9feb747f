"""Make an experiment's data."""

from typing import Any

from neuropriors.replication.pipeline.npz import write_arrays
from neuropriors.replication.pipeline.stages.bind import bind
from neuropriors.replication.pipeline.stages.context import Context


def run(context: Context, **call: Any) -> None:
    write_arrays(context.outputs[0], bind(**call)(context.data_dir), context.provenance)
