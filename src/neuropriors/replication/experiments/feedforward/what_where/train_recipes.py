"""Minimise one loss with several batch sizes and schedules, to see what the optimiser decides."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.core.runs import Run, Shard, finished, generator
from neuropriors.replication.experiments.feedforward.what_where import Recipes, RecipeTrain
from neuropriors.replication.experiments.shared import what_where_task as task
from neuropriors.replication.training import perceptron
from neuropriors.replication.training.ensemble import fit, stack, unstack
from neuropriors.replication.training.schedules import Schedule, constant, cosine

STEPS_A_DRAW = 200  # minibatches drawn by one call, which spreads the call's overhead


def recipes(settings: RecipeTrain, data: Arrays, shard: Shard) -> list[Run]:
    """A condition is `grid/schedule/batch`. A run also stores its grid's `probability`."""
    train, steps = settings.train, settings.recipes.steps
    paper_cost = constant(train.energy_cost)
    schedules = {  # the learning rate and the energy cost
        "annealed": (cosine(train.lr, steps), train.cost(steps)),
        "cosine": (cosine(train.lr, steps), paper_cost),
    } | {f"constant {lr:g}": (constant(lr), paper_cost) for lr in settings.recipes.constant_lrs}
    return [
        run
        for name, (rate, cost) in schedules.items()
        for run in train_schedule(settings, data, shard, name, rate, cost)
    ]


def train_schedule(
    settings: RecipeTrain, data: Arrays, shard: Shard, name: str, rate: Schedule, cost: Schedule
) -> list[Run]:
    conditions, labels = {}, {}
    for (grid, counts), batch in grids_and_batches(settings.recipes):
        own = {"grid": grid, "schedule": name, "batch": str(batch or "full")}
        condition = "/".join(own.values())
        conditions[condition], labels[condition] = (counts.ravel() / counts.sum(), batch), own
    runs = shard.runs(conditions)
    probability, batches = zip(*(conditions[condition] for condition, _ in runs), strict=True)
    rngs = [generator(f"{condition}/batches", seed) for condition, seed in runs]
    weightings = minibatches(rngs, probability, batches)

    sizes = data["images"].shape[1], settings.train.hidden, data["sources"].shape[1]
    parameters = stack([perceptron.initial(generator(*run), *sizes) for run in runs], shard.device)
    like = parameters["w_in"].new_tensor
    images, sources, whole = (
        like(data["images"]),
        like(data["sources"]),
        like(np.array(probability)),
    )
    gradient = perceptron.gradient(images, sources, lambda: next(weightings), cost)
    failed = fit(parameters, gradient, steps=settings.recipes.steps, rate=rate)
    results = perceptron.outcome(parameters, images, sources, whole) | {"probability": whole}
    return finished(runs, unstack(results), failed, labels)


def grids_and_batches(settings: Recipes) -> Iterator[tuple[tuple[str, Array], int | None]]:
    """Each grid's name and counts, with each batch size; `None` is the full batch."""
    cells = settings.diagonal_cells
    grids = {"independent-0": task.corner(0), f"diagonal-{cells}": task.diagonal(cells)}
    return product(grids.items(), [*settings.batches, None])


def minibatches(
    rngs: Sequence[np.random.Generator], probability: Sequence[Array], batches: Sequence[int | None]
) -> Iterator[Array]:
    """For each step, each stimulus's share of each run's minibatch; `None` is the full batch."""
    while True:
        yield from np.stack(list(map(shares, rngs, probability, batches)), 1, dtype=np.float32)


def shares(rng: np.random.Generator, probability: Array, batch: int | None) -> Array:
    """Steps x stimuli, for one run that draws with replacement from the stimuli of its grid."""
    if batch is None:
        return np.tile(probability, (STEPS_A_DRAW, 1))
    drawn = rng.choice(np.flatnonzero(probability), (STEPS_A_DRAW, batch))
    cells = drawn + len(probability) * np.arange(STEPS_A_DRAW)[:, None]
    counts = np.bincount(cells.ravel(), minlength=STEPS_A_DRAW * len(probability))
    return counts.reshape(STEPS_A_DRAW, -1) / batch
