"""Three forms of the task on independent sources, with and without the constraints (App. F.2)."""

import torch
from torch import Tensor

from neuropriors.arrays import Array
from neuropriors.replication.core.runs import Run, Shard, finished, generator
from neuropriors.replication.experiments.feedforward.what_where import Train
from neuropriors.replication.experiments.shared import what_where_task as task
from neuropriors.replication.training import perceptron, schedules
from neuropriors.replication.training.ensemble import Parameters, autograd, fit, stack, unstack


def variants(settings: Train, shard: Shard) -> list[Run]:
    """A condition is `variant/constrained` or `variant/unconstrained`."""
    tasks = {
        "one-hot": (task.images(), task.one_hot_sources()),
        "letters": (task.images(task.LETTER_SHAPES), task.one_hot_sources()),
        "two-outputs": (task.images(), task.sources()),
    }
    return [
        run
        for variant, (images, targets) in tasks.items()
        for constrained in (True, False)
        for run in train_variant(settings, shard, variant, constrained, images, targets)
    ]


def train_variant(
    settings: Train, shard: Shard, variant: str, constrained: bool, images: Array, targets: Array
) -> list[Run]:
    condition = f"{variant}/{'constrained' if constrained else 'unconstrained'}"
    runs = shard.runs([condition])
    sizes = images.shape[1], settings.hidden, targets.shape[1]
    parameters = stack([perceptron.initial(generator(*run), *sizes) for run in runs], shard.device)
    like = parameters["w_in"].new_tensor
    x, y = like(images), like(targets)
    uniform = x.new_full((len(runs), len(x)), 1 / len(x))
    if constrained:
        gradient = perceptron.gradient(x, y, uniform, settings.cost(settings.steps))
    else:
        gradient = autograd(lambda weights, _: linear_outcome(weights, x, y)["error"])
    rate = schedules.cosine(settings.lr, settings.steps)
    failed = fit(parameters, gradient, steps=settings.steps, rate=rate)
    if constrained:
        results = perceptron.outcome(parameters, x, y, uniform)
    else:
        results = linear_outcome(parameters, x, y)
    labels = {condition: {"variant": variant, "constrained": constrained}}
    return finished(runs, unstack(results), failed, labels)


def linear_outcome(parameters: Parameters, images: Tensor, targets: Tensor) -> Parameters:
    """The weights, `activity` and `error` of networks without the ReLU."""
    activity = images @ parameters["w_in"].mT + parameters["b_in"][:, None]
    outputs = torch.baddbmm(parameters["b_out"][:, None], activity, parameters["w_out"].mT)
    return parameters | {"activity": activity, "error": (outputs - targets).square().sum(2).mean(1)}
