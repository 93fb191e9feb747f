"""Solve the cued task as Eq. 125 has it, with cue biases, and as the authors ran it, without."""

from collections.abc import Iterator
from itertools import product

from neuropriors.replication.core.runs import Run, Shard
from neuropriors.replication.experiments.memory import SAMPLINGS, Solver
from neuropriors.replication.experiments.memory.solver import solved_runs
from neuropriors.replication.experiments.memory.tasks import cued_task
from neuropriors.replication.experiments.memory.terms import Exact


def train(settings: Solver, shard: Shard) -> Iterator[Run]:
    for biases, sampling in product([True, False], SAMPLINGS):
        name = sampling if biases else f"{sampling}, no cue biases"
        trials, labels = cued_task(sampling, biases), {"sampling": sampling, "cue_biases": biases}
        yield from solved_runs(settings, trials, Exact(), name, shard, **labels)
