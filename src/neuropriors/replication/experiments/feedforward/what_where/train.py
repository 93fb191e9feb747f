"""Train one group of what-where networks. Groups differ in their conditions and their recipe."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from math import ceil

import numpy as np
import torch
from torch import Tensor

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
from neuropriors.replication.training import perceptron, shuffled
from neuropriors.replication.training.ensemble import Parameters, autograd, fit, stack, unstack
from neuropriors.replication.training.schedules import Schedule, constant, cosine

STEPS_A_DRAW = 200  # minibatches drawn by one call, which spreads the call's overhead


@dataclass(frozen=True)
class Condition:
    """A training distribution, and the size of its batches. `None` is the full batch."""

    labels: Labels
    counts: Array
    batch: int | None = None

    @property
    def probability(self) -> Array:
        return self.counts / self.counts.sum()

    @property
    def steps_an_epoch(self) -> int:
        return ceil(self.counts.sum() / self.batch) if self.batch else 1

    def shuffled(self, rng: np.random.Generator, steps: int) -> Array:
        """The stimuli of each step, drawn without replacement."""
        size, epochs = self.batch or int(self.counts.sum()), ceil(steps / self.steps_an_epoch)
        return shuffled.shuffled_batches(rng, self.counts, size, epochs)[:steps]

    def shares(self, rng: np.random.Generator) -> Array:
        """Steps x stimuli: each one's share of batches drawn evenly, with replacement."""
        if self.batch is None:
            return np.tile(self.probability, (STEPS_A_DRAW, 1))
        drawn = rng.choice(np.flatnonzero(self.counts), (STEPS_A_DRAW, self.batch))
        cells = drawn + len(self.counts) * np.arange(STEPS_A_DRAW)[:, None]
        counts = np.bincount(cells.ravel(), minlength=STEPS_A_DRAW * len(self.counts))
        return counts.reshape(STEPS_A_DRAW, -1) / self.batch


class Networks:
    """A fresh network for each condition and seed. Each `fit` method trains them all."""

    def __init__(
        self, conditions: Mapping[str, Condition], stimuli: Arrays, hidden: int, shard: Shard
    ) -> None:
        self.runs, self.device = shard.runs(conditions), shard.device
        self.labels = {name: condition.labels for name, condition in conditions.items()}
        self.draws = [(conditions[name], generator(f"{name}/batches", s)) for name, s in self.runs]
        sizes = stimuli["images"].shape[1], hidden, stimuli["sources"].shape[1]
        initial = [perceptron.initial(generator(*run), *sizes) for run in self.runs]
        self.parameters = stack(initial, shard.device)
        like = self.parameters["w_in"].new_tensor
        self.images, self.targets = like(stimuli["images"]), like(stimuli["sources"])
        self.probability = like(np.array([condition.probability for condition, _ in self.draws]))

    def fit_scheduled(self, steps: int, rate: Schedule, cost: Schedule) -> list[Run]:
        """With a changing rate and cost, on full batches or on ones drawn with replacement."""
        full, shares = not any(own.batch for own, _ in self.draws), self._shares()
        weighting = self.probability if full else lambda: next(shares)
        gradient = perceptron.gradient(self.images, self.targets, weighting, cost)
        return self._finished(fit(self.parameters, gradient, steps=steps, rate=rate))

    def fit_shuffled(self, steps: Callable[[Condition], int], lr: float, cost: float) -> list[Run]:
        """With a constant rate and cost, on shuffled batches, for each condition's own `steps`."""
        problem = shuffled.Problem(self.images, self.targets, cost, lr)
        batches = (own.shuffled(rng, steps(own)) for own, rng in self.draws)
        descend = shuffled.compiled_fit if self.device == "cpu" else shuffled.plain_fit
        return self._finished(descend(self.parameters, problem, batches))

    def fit_unconstrained(self, steps: int, rate: Schedule) -> list[Run]:
        """With no ReLU and no energy cost, on the full grid."""
        gradient = autograd(lambda weights, _: linear(weights, self.images, self.targets)["error"])
        failed = fit(self.parameters, gradient, steps=steps, rate=rate)
        results = linear(self.parameters, self.images, self.targets)
        return finished(self.runs, unstack(results), failed, self.labels)

    def _shares(self) -> Iterator[Array]:
        while True:
            yield from np.stack([own.shares(rng) for own, rng in self.draws], 1, dtype=np.float32)

    def _finished(self, failed: Array) -> list[Run]:
        results = perceptron.outcome(self.parameters, self.images, self.targets, self.probability)
        results["probability"] = self.probability
        return finished(self.runs, unstack(results), failed, self.labels)


def linear(parameters: Parameters, images: Tensor, targets: Tensor) -> Parameters:
    """The weights, `activity` and `error` of networks without the ReLU."""
    activity = images @ parameters["w_in"].mT + parameters["b_in"][:, None]
    outputs = torch.baddbmm(parameters["b_out"][:, None], activity, parameters["w_out"].mT)
    return parameters | {"activity": activity, "error": (outputs - targets).square().sum(2).mean(1)}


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
        epochs, cost = settings.epochs, settings.energy_cost
        conditions = sweep(data, settings.batch, {"batch": settings.batch, "energy_cost": cost})
        networks = Networks(conditions, data, settings.hidden, shard)
        return networks.fit_shuffled(lambda own: epochs * own.steps_an_epoch, settings.lr, cost)
    if shard.group == "variants":
        return [*variants(settings, shard)]
    return full_batch(settings, Networks(sweep(data, None, {}), data, settings.hidden, shard))


def full_batch(settings: Train, networks: Networks) -> list[Run]:
    steps = settings.steps
    return networks.fit_scheduled(steps, cosine(settings.lr, steps), settings.cost(steps))


def sweep(data: Arrays, batch: int | None, recipe: Labels) -> dict[str, Condition]:
    """Every training distribution."""
    labels = labels_in(data, "manipulation", "level")
    return {
        name: Condition(own | recipe, counts, batch)
        for (name, own), counts in zip(labels.items(), data["counts"], strict=True)
    }


def variants(settings: Train, shard: Shard) -> Iterator[Run]:
    """Three forms of the task on the full grid, with and without the constraints (App. F.2)."""
    tasks = {
        "one-hot": {"images": task.images(), "sources": task.one_hot_sources()},
        "letters": {"images": task.images(task.LETTER_SHAPES), "sources": task.one_hot_sources()},
        "two-outputs": {"images": task.images(), "sources": task.sources()},
    }
    for (variant, stimuli), constrained in product(tasks.items(), (True, False)):
        name = f"{variant}/{'constrained' if constrained else 'unconstrained'}"
        own = Condition({"variant": variant, "constrained": constrained}, task.corner(0).ravel())
        networks = Networks({name: own}, stimuli, settings.hidden, shard)
        if constrained:
            yield from full_batch(settings, networks)
        else:
            rate = cosine(settings.lr, settings.steps)
            yield from networks.fit_unconstrained(settings.steps, rate)


def recipes(settings: RecipeTrain, data: Arrays, shard: Shard) -> Iterator[Run]:
    """The paper's loss under several schedules, to see what the optimiser decides."""
    full, steps = settings.train, settings.recipes.steps
    paper_cost = constant(full.energy_cost)
    schedules = {  # the learning rate and the energy cost
        "annealed": (cosine(full.lr, steps), full.cost(steps)),
        "cosine": (cosine(full.lr, steps), paper_cost),
    } | {f"constant {lr:g}": (constant(lr), paper_cost) for lr in settings.recipes.constant_lrs}
    for name, (rate, cost) in schedules.items():
        conditions = grids_and_batches(settings.recipes, name, {"schedule": name})
        yield from Networks(conditions, data, full.hidden, shard).fit_scheduled(steps, rate, cost)


def minibatch_recipes(settings: MinibatchRecipeTrain, data: Arrays, shard: Shard) -> Iterator[Run]:
    """The minibatch recipe with its guesses varied. Every run takes the same number of steps."""
    for cost in settings.recipes.minibatch_costs:
        conditions = grids_and_batches(settings.recipes, f"cost {cost:g}", {"energy_cost": cost})
        networks = Networks(conditions, data, settings.hidden, shard)
        yield from networks.fit_shuffled(lambda _: settings.recipes.steps, settings.lr, cost)


def grids_and_batches(settings: Recipes, name: str, recipe: Labels) -> dict[str, Condition]:
    """One recipe on the full grid and on one without its diagonals, with each batch size."""
    cells = settings.diagonal_cells
    grids = {"independent-0": task.corner(0), f"diagonal-{cells}": task.diagonal(cells)}
    return {
        f"{grid}/{name}/{batch or 'full'}": Condition(
            {"grid": grid, **recipe, "batch": str(batch or "full")}, counts.ravel(), batch
        )
        for (grid, counts), batch in product(grids.items(), [*settings.batches, None])
    }
