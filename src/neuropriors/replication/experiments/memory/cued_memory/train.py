"""Solve the cued task as Eq. 125 has it, with cue biases, and as the authors ran it, without."""

from itertools import product

from neuropriors.arrays import Arrays
from neuropriors.replication.core.runs import Run, Shard
from neuropriors.replication.experiments.memory import SAMPLINGS, Solver
from neuropriors.replication.experiments.memory.solver import solved_run
from neuropriors.replication.experiments.memory.tasks import COLOURS, cued_task, pair_probabilities
from neuropriors.replication.experiments.memory.terms import Exact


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
        for biases, sampling, seed in product([True, False], SAMPLINGS, shard.seeds)
    ]
