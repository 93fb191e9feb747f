"""Solve the tracking task for every move from every room, at each share of random rooms."""

from collections.abc import Iterator

from neuropriors.replication.core.runs import Run, Shard
from neuropriors.replication.experiments.memory.object_tracking import Train, task
from neuropriors.replication.experiments.memory.solver import solved_runs
from neuropriors.replication.experiments.memory.tasks import PLACES
from neuropriors.replication.experiments.memory.terms import Softmax


def train(settings: Train, shard: Shard) -> Iterator[Run]:
    readout = Softmax(PLACES, settings.cross_entropy)
    for share in sorted({settings.random_share, *settings.other_random_shares}):
        trials, name = task.single_moves(task.room_probabilities(share)), f"random share {share:g}"
        yield from solved_runs(settings, trials, readout, name, shard, random_share=share)
