"""Solve the two-image task."""

from neuropriors.arrays import Arrays
from neuropriors.nn.constrained.readouts import Exact
from neuropriors.study.memory.settings import Solver
from neuropriors.study.memory.solving import solved_run
from neuropriors.study.runs import Run, Shard
from neuropriors.tasks.memory import IMAGE_PAIRS, image_task


def train(settings: Solver, data: Arrays, shard: Shard) -> list[Run]:
    trials = image_task(IMAGE_PAIRS)
    return [solved_run(settings, trials, Exact(), "two images", seed) for seed in shard.seeds]
