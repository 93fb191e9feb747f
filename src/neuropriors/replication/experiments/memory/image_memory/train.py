"""Solve the two-image task."""

from neuropriors.arrays import Arrays
from neuropriors.replication.core.runs import Run, Shard
from neuropriors.replication.experiments.memory import Solver
from neuropriors.replication.experiments.memory.solver import solved_run
from neuropriors.replication.experiments.memory.tasks import IMAGE_PAIRS, image_task
from neuropriors.replication.experiments.memory.terms import Exact


def train(settings: Solver, data: Arrays, shard: Shard) -> list[Run]:
    trials = image_task(IMAGE_PAIRS)
    return [solved_run(settings, trials, Exact(), "two images", seed) for seed in shard.seeds]
