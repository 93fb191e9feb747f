"""Solve the two-image task."""

from collections.abc import Iterator

from neuropriors.replication.core.runs import Run, Shard
from neuropriors.replication.experiments.memory import Solver
from neuropriors.replication.experiments.memory.solver import solved_runs
from neuropriors.replication.experiments.memory.tasks import image_task
from neuropriors.replication.experiments.memory.terms import Exact


def train(settings: Solver, shard: Shard) -> Iterator[Run]:
    return solved_runs(settings, image_task(), Exact(), "two images", shard)
