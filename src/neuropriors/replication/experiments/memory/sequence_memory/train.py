"""Solve the task at every weight cost, and minimise the authors' own loss."""

from itertools import product
from typing import get_args

from neuropriors.arrays import Arrays
from neuropriors.replication.core.runs import Run, Shard
from neuropriors.replication.experiments.memory.sequence_memory import Authors, Sweep
from neuropriors.replication.experiments.memory.sequence_memory.conditions import Condition
from neuropriors.replication.experiments.memory.solver.readouts import Exact
from neuropriors.replication.experiments.memory.solving import solved_run
from neuropriors.replication.experiments.memory.tasks import Sampling
from neuropriors.replication.experiments.shared.item_codes import Code


def train(settings: Sweep | Authors, data: Arrays, shard: Shard) -> list[Run]:
    if isinstance(settings, Authors):
        # Only this group needs PyTorch, which takes seconds to import.
        from neuropriors.replication.experiments.memory.sequence_memory.authors import authors_runs

        return authors_runs(settings, shard)
    conditions = [Condition(*levels) for levels in product(get_args(Code), get_args(Sampling))]
    costs = sorted({settings.weight_cost, *settings.other_weight_costs})
    return [
        solved_run(
            settings.model_copy(update={"weight_cost": cost}),
            condition.trials,
            Exact(),
            f"{condition}, cost {cost:g}",
            seed,
            reference=cost == settings.weight_cost,
            **vars(condition),
        )
        for condition, cost, seed in product(conditions, costs, shard.seeds)
    ]
