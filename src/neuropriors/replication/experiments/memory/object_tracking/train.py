"""Solve the tracking task for every move from every room, at each share of random rooms."""

from neuropriors.arrays import Arrays
from neuropriors.replication.core.runs import Run, Shard
from neuropriors.replication.experiments.memory.object_tracking import Train, task
from neuropriors.replication.experiments.memory.solver import solved_run
from neuropriors.replication.experiments.memory.tasks import PLACES
from neuropriors.replication.experiments.memory.terms import Softmax


def train(settings: Train, data: Arrays, shard: Shard) -> list[Run]:
    readout, runs = Softmax(PLACES, settings.cross_entropy), []
    for share in sorted({settings.random_share, *settings.other_random_shares}):
        trials = task.single_moves(task.room_probabilities(share))
        condition = f"random share {share:g}"
        for seed in shard.seeds:
            runs.append(solved_run(settings, trials, readout, condition, seed, random_share=share))
    return runs
