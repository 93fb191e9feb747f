"""Solve the task at every weight cost, and minimise the authors' own loss."""

from itertools import product
from typing import get_args

from neuropriors.arrays import Arrays
from neuropriors.replication.core.runs import Run, Shard
from neuropriors.replication.experiments.memory import SAMPLINGS
from neuropriors.replication.experiments.memory.sequence_memory import Authors, Sweep
from neuropriors.replication.experiments.memory.solver import solved_run
from neuropriors.replication.experiments.memory.tasks import location_task
from neuropriors.replication.experiments.memory.terms import Exact
from neuropriors.replication.experiments.shared.item_codes import Code


def train(settings: Sweep | Authors, data: Arrays, shard: Shard) -> list[Run]:
    if isinstance(settings, Authors):
        # Only this group needs PyTorch, which takes seconds to import.
        from neuropriors.replication.experiments.memory.sequence_memory.authors import authors_runs

        return authors_runs(settings, shard)
    costs = sorted({settings.weight_cost, *settings.other_weight_costs})
    return [
        solved_run(
            settings.model_copy(update={"weight_cost": cost}),
            location_task(code, sampling),
            Exact(),
            f"{code}, {sampling}, cost {cost:g}",
            seed,
            reference=cost == settings.weight_cost,
            code=code,
            sampling=sampling,
        )
        for code, sampling, cost, seed in product(get_args(Code), SAMPLINGS, costs, shard.seeds)
    ]
