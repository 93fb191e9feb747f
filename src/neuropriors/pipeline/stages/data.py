"""Make an experiment's data."""

from typing import Any

from neuropriors.pipeline.npz import write_arrays
from neuropriors.pipeline.stages.bind import bind
from neuropriors.pipeline.stages.context import Context


def run(context: Context, **call: Any) -> None:
    write_arrays(context.outputs[0], bind(**call)(context.data_dir), context.provenance)
