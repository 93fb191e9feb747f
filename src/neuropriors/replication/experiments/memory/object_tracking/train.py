"""Solve the tracking task for every move from every room."""

from neuropriors.arrays import Arrays
from neuropriors.replication.core.runs import Run, Shard
from neuropriors.replication.experiments.memory.object_tracking import Train
from neuropriors.replication.experiments.memory.object_tracking.task import (
    room_probabilities,
    single_moves,
)
from neuropriors.replication.experiments.memory.solver.readouts import Softmax
from neuropriors.replication.experiments.memory.solving import solved_run
from neuropriors.replication.experiments.memory.torus import PLACES


def train(settings: Train, data: Arrays, shard: Shard) -> list[Run]:
    share, readout = settings.random_share, Softmax(PLACES, settings.cross_entropy)
    trials = single_moves(room_probabilities(share))
    return [
        solved_run(settings, trials, readout, "three objects", seed, random_share=share)
        for seed in shard.seeds
    ]
