"""What every group of what-where runs shares: the start, the cost's schedule and what is kept."""

from collections.abc import Sequence

from torch import Tensor

from neuropriors.arrays import Array
from neuropriors.experiments.what_where.settings import Train
from neuropriors.nn import perceptron, schedules
from neuropriors.nn.ensemble import Parameters, stack, unstack
from neuropriors.study.runs import Run, generator

Names = Sequence[tuple[str, int]]  # each run's condition and seed


def initial(runs: Names, sizes: tuple[int, int, int], device: str) -> Parameters:
    """A network for each run, with that many inputs, hidden neurons and outputs."""
    return stack([perceptron.initial(generator(*run), *sizes) for run in runs], device)


def falling_cost(settings: Train, steps: int) -> schedules.Schedule:
    """The paper's small cost leaves a landscape too flat for Adam, so the cost starts high."""
    start, stop = (share * steps for share in settings.cost_falls_between)
    return schedules.geometric(settings.first_energy_cost, settings.energy_cost, start, stop)


def outcome(
    parameters: Parameters, images: Tensor, targets: Tensor, probability: Tensor
) -> Parameters:
    """The weights, the `activity` for every stimulus, the `error` and the `energy`."""
    error, energy = perceptron.error_and_energy(parameters, images, targets, probability)
    activity = perceptron.activity(parameters, images)
    return parameters | {"activity": activity, "error": error, "energy": energy}


def finished(runs: Names, results: Parameters, failed: Array) -> list[Run]:
    return [
        Run(*run, arrays, bool(lost))
        for run, arrays, lost in zip(runs, unstack(results), failed, strict=True)
    ]
