"""Solve the task at each share of fixed rooms."""

from itertools import product

from neuropriors.arrays import Arrays
from neuropriors.replication.core.runs import Run, Shard
from neuropriors.replication.experiments.memory.reward_location import Train, task
from neuropriors.replication.experiments.memory.solver import solved_run
from neuropriors.replication.experiments.memory.terms import Exact


def train(settings: Train, data: Arrays, shard: Shard) -> list[Run]:
    return [
        solved_run(
            settings,
            task.covering_walks(task.state_probabilities(share, settings.walk_states)),
            Exact(),
            f"fixed share {share:g}",
            seed,
            fixed_share=share,
            walk_states=settings.walk_states,
        )
        for share, seed in product(settings.fixed_shares, shard.seeds)
    ]
