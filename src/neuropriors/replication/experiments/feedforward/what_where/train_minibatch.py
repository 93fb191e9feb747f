"""The recipe that gives the authors' figure: on every distribution, and with its guesses varied."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil

import numpy as np

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.core.runs import Labels, Run, Shard, finished, generator, labels_in
from neuropriors.replication.experiments.feedforward.what_where import (
    MinibatchRecipeTrain,
    MinibatchTrain,
    shuffled,
)
from neuropriors.replication.experiments.feedforward.what_where.train_recipes import (
    grids_and_batches,
)
from neuropriors.replication.training import perceptron
from neuropriors.replication.training.ensemble import stack, unstack


@dataclass(frozen=True)
class Condition:
    """A training distribution, and how it is shown."""

    labels: Labels
    counts: Array
    batch: int
    steps: int

    def batches(self, rng: np.random.Generator) -> Array:
        epochs = ceil(self.steps / steps_an_epoch(self.counts, self.batch))
        return shuffled.shuffled_batches(rng, self.counts, self.batch, epochs)[: self.steps]


def steps_an_epoch(counts: Array, batch: int) -> int:
    return ceil(counts.sum() / batch)


def minibatch_sweep(settings: MinibatchTrain, data: Arrays, shard: Shard) -> list[Run]:
    """Every run takes the same number of epochs."""
    batch, cost, conditions = settings.batch, settings.energy_cost, {}
    labels = labels_in(data, "manipulation", "level")
    for (name, own), counts in zip(labels.items(), data["counts"], strict=True):
        steps = settings.epochs * steps_an_epoch(counts, batch)
        conditions[name] = Condition(
            own | {"batch": batch, "energy_cost": cost}, counts, batch, steps
        )
    return train_stack(conditions, settings, cost, data, shard)


def minibatch_recipes(settings: MinibatchRecipeTrain, data: Arrays, shard: Shard) -> list[Run]:
    """Every run takes the same number of steps."""
    runs = []
    for cost in settings.recipes.minibatch_costs:
        conditions = {
            f"{grid}/cost {cost:g}/{batch or 'full'}": Condition(
                {"grid": grid, "energy_cost": cost, "batch": str(batch or "full")},
                counts.ravel(),
                batch or int(counts.sum()),
                settings.recipes.steps,
            )
            for (grid, counts), batch in grids_and_batches(settings.recipes)
        }
        runs += train_stack(conditions, settings, cost, data, shard)
    return runs


def train_stack(
    conditions: Mapping[str, Condition],
    settings: MinibatchTrain | MinibatchRecipeTrain,
    energy_cost: float,
    data: Arrays,
    shard: Shard,
) -> list[Run]:
    """A run also stores its distribution, as `probability`."""
    runs = shard.runs(conditions)
    sizes = data["images"].shape[1], settings.hidden, data["sources"].shape[1]
    parameters = stack([perceptron.initial(generator(*run), *sizes) for run in runs], shard.device)
    like = parameters["w_in"].new_tensor
    problem = shuffled.Problem(
        like(data["images"]), like(data["sources"]), energy_cost, settings.lr
    )
    batches = (conditions[name].batches(generator(f"{name}/batches", seed)) for name, seed in runs)
    fit = shuffled.compiled_fit if shard.device == "cpu" else shuffled.plain_fit
    failed = fit(parameters, problem, batches)

    counts = np.array([conditions[name].counts for name, _ in runs])
    probability = like(counts / counts.sum(axis=1, keepdims=True))
    results = perceptron.outcome(parameters, problem.images, problem.targets, probability)
    labels = {name: condition.labels for name, condition in conditions.items()}
    return finished(runs, unstack(results | {"probability": probability}), failed, labels)
