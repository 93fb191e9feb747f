"""Solve the task at each share of fixed rooms."""

from neuropriors.arrays import Arrays
from neuropriors.replication.core.runs import Run, Shard
from neuropriors.replication.experiments.memory.reward_location import Train, task
from neuropriors.replication.experiments.memory.solver import solved_runs
from neuropriors.replication.experiments.memory.terms import Exact


def train(settings: Train, data: Arrays, shard: Shard) -> list[Run]:
    runs: list[Run] = []
    for share in settings.fixed_shares:
        trials = task.covering_walks(task.state_probabilities(share, settings.walk_states))
        labels = {"fixed_share": share, "walk_states": settings.walk_states}
        runs += solved_runs(settings, trials, Exact(), f"fixed share {share:g}", shard, **labels)
    return runs
