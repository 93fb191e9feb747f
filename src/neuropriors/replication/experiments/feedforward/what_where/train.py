"""Train one group of what-where networks. Groups differ in their conditions and their recipe."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from math import ceil
from typing import Any

import numpy as np

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.core.runs import Labels, Run, Shard, finished, generator, labels_in
from neuropriors.replication.experiments.feedforward.what_where import (
    MinibatchRecipeTrain,
    MinibatchTrain,
    Recipes,
    RecipeTrain,
    Train,
)
from neuropriors.replication.experiments.shared import what_where_task as task
from neuropriors.replication.training import perceptron
from neuropriors.replication.training.ensemble import stack, unstack
from neuropriors.replication.training.perceptron import EMPTY, Batches, Problem
from neuropriors.replication.training.schedules import constant, cosine

# The most stimuli that count as an epoch. A user's counts may be a hundred times as many.
LONGEST_EPOCH = 1000


@dataclass(frozen=True)
class Condition:
    """A training distribution, and how it is shown."""

    labels: Labels
    counts: Array
    steps: int
    batch: int | None = None  # None is the full batch
    shuffled: bool = False  # each epoch, or else drawn evenly with replacement

    def batches(self, rng: np.random.Generator) -> Batches:
        seen, equally = np.flatnonzero(self.counts).astype(np.int8), np.ones_like(self.counts)
        if self.batch is None:
            return Batches(np.tile(seen, (self.steps, 1)), self.counts)
        if not self.shuffled:
            return Batches(rng.choice(seen, (self.steps, self.batch)), equally)
        # As in PyTorch's DataLoader, what is left at the end of an epoch is a smaller batch.
        epoch = seen.repeat(self.counts[seen])
        size = min(self.batch, len(epoch))
        places = np.pad(epoch, (0, -len(epoch) % size), constant_values=EMPTY)
        epochs = np.tile(places, (ceil(self.steps * size / len(places)), 1))
        rng.permuted(epochs[:, : len(epoch)], axis=1, out=epochs[:, : len(epoch)])
        return Batches(epochs.reshape(-1, size)[: self.steps], equally)


def train(
    settings: Train | RecipeTrain | MinibatchTrain | MinibatchRecipeTrain,
    data: Arrays,
    shard: Shard,
) -> list[Run]:
    if isinstance(settings, RecipeTrain):
        return [*recipes(settings, data, shard)]
    if isinstance(settings, MinibatchRecipeTrain):
        return [*minibatch_recipes(settings, data, shard)]
    if isinstance(settings, MinibatchTrain):
        return minibatch(settings, data, shard)
    if shard.group == "variants":
        return [*variants(settings, shard)]
    steps = settings.steps
    conditions = {name: Condition(own, counts, steps) for name, own, counts in sweep(data)}
    rate, cost = cosine(settings.lr, steps), settings.cost(steps)
    return networks(conditions, data, settings.hidden, shard, rate, cost)


def networks(
    conditions: dict[str, Condition], stimuli: Arrays, hidden: int, shard: Shard, *recipe: Any
) -> list[Run]:
    """A trained network for each condition and seed. The `recipe` is the rest of a `Problem`."""
    runs, sizes = shard.runs(conditions), (task.LEVELS**2, hidden, stimuli["sources"].shape[1])
    parameters = stack([perceptron.initial(generator(*run), *sizes) for run in runs], shard.device)
    like = parameters["w_in"].new_tensor
    problem = Problem(like(stimuli["images"]), like(stimuli["sources"]), *recipe)
    batches = (conditions[name].batches(generator(f"{name}/batches", seed)) for name, seed in runs)
    fit = perceptron.compiled_fit if shard.device == "cpu" else perceptron.plain_fit
    failed = fit(parameters, problem, batches)

    counts = np.array([conditions[name].counts for name, _ in runs])
    shares = like(counts / counts.sum(axis=1, keepdims=True))
    results = perceptron.outcome(parameters, problem.images, problem.targets, shares, problem.relu)
    labels = {name: condition.labels for name, condition in conditions.items()}
    return finished(runs, unstack(results | {"probability": shares}), failed, labels)


def sweep(data: Arrays) -> Iterator[tuple[str, Labels, Array]]:
    """The name, labels and counts of every training distribution."""
    labels = labels_in(data, "manipulation", "level")
    return zip(labels, labels.values(), data["counts"], strict=True)


def minibatch(settings: MinibatchTrain, data: Arrays, shard: Shard) -> list[Run]:
    """Every distribution for the same number of epochs, at a constant rate and cost."""
    batch, cost, conditions = settings.batch, settings.energy_cost, {}
    for name, labels, counts in sweep(data):
        steps = settings.epochs * ceil(min(counts.sum(), LONGEST_EPOCH) / batch)
        labels |= {"batch": batch, "energy_cost": cost}
        conditions[name] = Condition(labels, counts, steps, batch, shuffled=True)
    return networks(conditions, data, settings.hidden, shard, constant(settings.lr), constant(cost))


def variants(settings: Train, shard: Shard) -> Iterator[Run]:
    """Three forms of the task on the full grid, with and without the constraints (App. F.2)."""
    tasks = {
        "one-hot": {"images": task.images(), "sources": task.one_hot_sources()},
        "letters": {"images": task.images(task.LETTER_SHAPES), "sources": task.one_hot_sources()},
        "two-outputs": {"images": task.images(), "sources": task.sources()},
    }
    steps, rate = settings.steps, cosine(settings.lr, settings.steps)
    for (variant, stimuli), constrained in product(tasks.items(), (True, False)):
        name = f"{variant}/{'constrained' if constrained else 'unconstrained'}"
        labels = {"variant": variant, "constrained": constrained}
        conditions = {name: Condition(labels, task.corner(0).ravel(), steps)}
        cost = settings.cost(steps) if constrained else constant(0)
        yield from networks(conditions, stimuli, settings.hidden, shard, rate, cost, constrained)


def recipes(settings: RecipeTrain, data: Arrays, shard: Shard) -> Iterator[Run]:
    """The paper's loss under several schedules, to see what the optimiser decides."""
    full, steps = settings.train, settings.recipes.steps
    paper_cost = constant(full.energy_cost)
    schedules = {  # the learning rate and the energy cost
        "annealed": (cosine(full.lr, steps), full.cost(steps)),
        "cosine": (cosine(full.lr, steps), paper_cost),
    } | {f"constant {lr:g}": (constant(lr), paper_cost) for lr in settings.recipes.constant_lrs}
    for name, recipe in schedules.items():
        conditions = grids_and_batches(settings.recipes, name, shuffled=False, schedule=name)
        yield from networks(conditions, data, full.hidden, shard, *recipe)


def minibatch_recipes(settings: MinibatchRecipeTrain, data: Arrays, shard: Shard) -> Iterator[Run]:
    """The minibatch recipe with its guesses varied. Every run takes the same number of steps."""
    rate = constant(settings.lr)
    for cost in settings.recipes.minibatch_costs:
        name = f"cost {cost:g}"
        conditions = grids_and_batches(settings.recipes, name, shuffled=True, energy_cost=cost)
        yield from networks(conditions, data, settings.hidden, shard, rate, constant(cost))


def grids_and_batches(
    settings: Recipes, name: str, shuffled: bool, **recipe: Any
) -> dict[str, Condition]:
    """One recipe on the full grid and on one without its diagonals, with each batch size."""
    cells, conditions = settings.diagonal_cells, {}
    grids = {"independent-0": task.corner(0), f"diagonal-{cells}": task.diagonal(cells)}
    for (grid, counts), batch in product(grids.items(), [*settings.batches, None]):
        labels = {"grid": grid, **recipe, "batch": str(batch or "full")}
        condition = Condition(labels, counts.ravel(), settings.steps, batch, shuffled)
        conditions[f"{grid}/{name}/{labels['batch']}"] = condition
    return conditions
