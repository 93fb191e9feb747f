"""Solve the task at each share of fixed rooms."""

from itertools import product

from neuropriors.arrays import Arrays
from neuropriors.replication.core.runs import Run, Shard
from neuropriors.replication.experiments.memory.reward_location import Train
from neuropriors.replication.experiments.memory.reward_location.task import (
    covering_walks,
    state_probabilities,
)
from neuropriors.replication.experiments.memory.solver.readouts import Exact
from neuropriors.replication.experiments.memory.solving import solved_run


def train(settings: Train, data: Arrays, shard: Shard) -> list[Run]:
    return [
        solved_run(
            settings,
            covering_walks(state_probabilities(share, settings.walk_states)),
            Exact(),
            f"fixed share {share:g}",
            seed,
            fixed_share=share,
            walk_states=settings.walk_states,
        )
        for share, seed in product(settings.fixed_shares, shard.seeds)
    ]
