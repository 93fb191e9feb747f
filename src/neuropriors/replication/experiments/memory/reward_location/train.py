"""Solve the task at each share of fixed rooms."""

from collections.abc import Iterator

from neuropriors.replication.core.runs import Run, Shard
from neuropriors.replication.experiments.memory.reward_location import Train, task
from neuropriors.replication.experiments.memory.solver import solved_runs
from neuropriors.replication.experiments.memory.terms import Exact


def train(settings: Train, shard: Shard) -> Iterator[Run]:
    for share in settings.fixed_shares:
        trials = task.covering_walks(task.state_probabilities(share, settings.walk_states))
        labels = {"fixed_share": share, "walk_states": settings.walk_states}
        name = f"fixed share {share:g}"
        yield from solved_runs(settings, trials, Exact(), name, shard, **labels)
