"""Solve the cued task as Eq. 125 has it, with cue biases, and as the authors ran it, without."""

from itertools import product

from neuropriors.arrays import Arrays
from neuropriors.replication.core.runs import Run, Shard
from neuropriors.replication.experiments.memory import SAMPLINGS, Solver
from neuropriors.replication.experiments.memory.solver import solved_runs
from neuropriors.replication.experiments.memory.tasks import cued_task
from neuropriors.replication.experiments.memory.terms import Exact


def train(settings: Solver, data: Arrays, shard: Shard) -> list[Run]:
    runs: list[Run] = []
    for biases, sampling in product([True, False], SAMPLINGS):
        name = sampling if biases else f"{sampling}, no cue biases"
        labels = {"sampling": sampling, "cue_biases": biases}
        runs += solved_runs(settings, cued_task(sampling, biases), Exact(), name, shard, **labels)
    return runs
