"""Train one group of what-where networks. The sweep takes full batches of every distribution."""

from neuropriors.arrays import Arrays
from neuropriors.replication.core.runs import Run, Shard, finished, generator, labels_in
from neuropriors.replication.experiments.feedforward.what_where import (
    MinibatchRecipeTrain,
    MinibatchTrain,
    RecipeTrain,
    Train,
)
from neuropriors.replication.experiments.feedforward.what_where.train_minibatch import (
    minibatch_recipes,
    minibatch_sweep,
)
from neuropriors.replication.experiments.feedforward.what_where.train_recipes import recipes
from neuropriors.replication.experiments.feedforward.what_where.train_variants import variants
from neuropriors.replication.training import perceptron, schedules
from neuropriors.replication.training.ensemble import fit, stack, unstack


def train(
    settings: Train | RecipeTrain | MinibatchTrain | MinibatchRecipeTrain,
    data: Arrays,
    shard: Shard,
) -> list[Run]:
    if isinstance(settings, MinibatchTrain):
        return minibatch_sweep(settings, data, shard)
    if isinstance(settings, MinibatchRecipeTrain):
        return minibatch_recipes(settings, data, shard)
    if isinstance(settings, RecipeTrain):
        return recipes(settings, data, shard)
    return sweep(settings, data, shard) if shard.group == "sweep" else variants(settings, shard)


def sweep(settings: Train, data: Arrays, shard: Shard) -> list[Run]:
    runs = shard.runs(data["condition"])
    counts = dict(zip(data["condition"], data["counts"], strict=True))
    sizes = data["images"].shape[1], settings.hidden, data["sources"].shape[1]
    parameters = stack([perceptron.initial(generator(*run), *sizes) for run in runs], shard.device)
    like = parameters["w_in"].new_tensor
    images, sources = like(data["images"]), like(data["sources"])
    probability = like([(counts[name] / counts[name].sum()).tolist() for name, _ in runs])
    failed = fit(
        parameters,
        perceptron.gradient(images, sources, probability, settings.cost(settings.steps)),
        steps=settings.steps,
        rate=schedules.cosine(settings.lr, settings.steps),
    )
    results = perceptron.outcome(parameters, images, sources, probability)
    return finished(runs, unstack(results), failed, labels_in(data, "manipulation", "level"))
