"""Solve the two-image task."""

from neuropriors.arrays import Arrays
from neuropriors.replication.core.runs import Run, Shard
from neuropriors.replication.experiments.memory.settings import Solver
from neuropriors.replication.experiments.memory.solver.readouts import Exact
from neuropriors.replication.experiments.memory.solving import solved_run
from neuropriors.replication.experiments.memory.tasks import IMAGE_PAIRS, image_task


def train(settings: Solver, data: Arrays, shard: Shard) -> list[Run]:
    trials = image_task(IMAGE_PAIRS)
    return [solved_run(settings, trials, Exact(), "two images", seed) for seed in shard.seeds]
