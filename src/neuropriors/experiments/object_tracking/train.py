"""Solve the tracking task for every move from every room."""

from neuropriors.arrays import Arrays
from neuropriors.experiments.object_tracking.settings import Train
from neuropriors.nn.constrained.readouts import Softmax
from neuropriors.study.memory.solving import solved_run
from neuropriors.study.runs import Run, Shard
from neuropriors.tasks.objects import PLACES, room_probabilities, single_moves


def train(settings: Train, data: Arrays, shard: Shard) -> list[Run]:
    share, readout = settings.random_share, Softmax(PLACES, settings.cross_entropy)
    trials = single_moves(room_probabilities(share))
    return [
        solved_run(settings, trials, readout, "three objects", seed, random_share=share)
        for seed in shard.seeds
    ]
