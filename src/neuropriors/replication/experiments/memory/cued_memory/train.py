"""Solve the cued task as Eq. 125 has it, with cue biases, and as the authors ran it, without."""

from itertools import product
from typing import get_args

from neuropriors.arrays import Arrays
from neuropriors.replication.core.runs import Run, Shard
from neuropriors.replication.experiments.memory.settings import Solver
from neuropriors.replication.experiments.memory.solver.readouts import Exact
from neuropriors.replication.experiments.memory.solving import solved_run
from neuropriors.replication.experiments.memory.tasks import (
    COLOURS,
    Sampling,
    cued_task,
    pair_probabilities,
)


def train(settings: Solver, data: Arrays, shard: Shard) -> list[Run]:
    return [
        solved_run(
            settings,
            cued_task(pair_probabilities(COLOURS, sampling), biases),
            Exact(),
            sampling if biases else f"{sampling}, no cue biases",
            seed,
            sampling=sampling,
            cue_biases=biases,
        )
        for biases, sampling, seed in product([True, False], get_args(Sampling), shard.seeds)
    ]
