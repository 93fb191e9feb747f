"""Train the 81-25-2 network on every distribution at once."""

from neuropriors.arrays import Arrays
from neuropriors.experiments.what_where.settings import Train
from neuropriors.nn import perceptron, schedules
from neuropriors.nn.ensemble import fit, stack, unstack
from neuropriors.study.runs import Run, Shard, generator


def train(settings: Train, data: Arrays, shard: Shard) -> list[Run]:
    """Each run stores its weights, its `activity` for every stimulus, its `error` and `energy`."""
    runs = shard.runs(data["condition"])
    counts = dict(zip(data["condition"], data["counts"], strict=True))
    sizes = data["images"].shape[1], settings.hidden, data["sources"].shape[1]
    parameters = stack([perceptron.initial(generator(*run), *sizes) for run in runs], shard.device)
    like = parameters["w_in"].new_tensor
    images, sources = like(data["images"]), like(data["sources"])
    probability = like([(counts[name] / counts[name].sum()).tolist() for name, _ in runs])

    # The paper's small cost leaves a landscape too flat for Adam, so the cost starts high.
    start, stop = (share * settings.steps for share in settings.cost_falls_between)
    cost = schedules.geometric(settings.first_energy_cost, settings.energy_cost, start, stop)
    failed = fit(
        parameters,
        perceptron.gradient(images, sources, probability, cost),
        steps=settings.steps,
        rate=schedules.cosine(settings.lr, settings.steps),
    )

    error, energy = perceptron.error_and_energy(parameters, images, sources, probability)
    outcome = {
        "activity": perceptron.activity(parameters, images),
        "error": error,
        "energy": energy,
    }
    return [
        Run(*run, arrays, bool(lost))
        for run, arrays, lost in zip(runs, unstack(parameters | outcome), failed, strict=True)
    ]
