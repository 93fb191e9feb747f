"""Solve the two-image task."""

from neuropriors.arrays import Arrays
from neuropriors.replication.core.runs import Run, Shard
from neuropriors.replication.experiments.memory import Solver
from neuropriors.replication.experiments.memory.solver import solved_runs
from neuropriors.replication.experiments.memory.tasks import image_task
from neuropriors.replication.experiments.memory.terms import Exact


def train(settings: Solver, data: Arrays, shard: Shard) -> list[Run]:
    return list(solved_runs(settings, image_task(), Exact(), "two images", shard))
