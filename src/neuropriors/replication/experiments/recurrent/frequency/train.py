"""Train one network for each pair of frequencies, on its single sequence."""

import numpy as np
from scipy.stats import ortho_group

from neuropriors.arrays import Arrays
from neuropriors.replication.core.runs import Run, Shard, finished, generator
from neuropriors.replication.experiments.recurrent.frequency import Network
from neuropriors.replication.training import recurrence
from neuropriors.replication.training.ensemble import fit, stack, unstack
from neuropriors.replication.training.recurrence import WEIGHTS
from neuropriors.replication.training.schedules import plateau


def train(settings: Network, data: Arrays, shard: Shard) -> list[Run]:
    """The group is the network, `linear` or `relu`, and a condition is `network/pair`."""
    relu = shard.group == "relu"
    rows = {f"{shard.group}/{pair}": row for row, pair in enumerate(data["pair"])}
    runs = shard.runs(rows)
    parameters = stack([initial(settings.neurons, generator(*run)) for run in runs], shard.device)
    inputs, targets = data[f"{shard.group}_inputs"], data["targets"]
    task = [{"x": inputs[[rows[name]]], "y": targets[[rows[name]]]} for name, _ in runs]
    x, y = stack(task, shard.device).values()
    only_sequence = np.zeros((len(runs), 1), int)
    failed = fit(
        parameters,
        recurrence.gradient(x, y, lambda step: only_sequence, relu, costs(settings)),
        steps=settings.steps,
        rate=plateau(settings.lr, settings.steps, settings.cooling),
        clip_norm=settings.clip_norm,
    )
    h = recurrence.states(parameters, x, relu)
    outputs = recurrence.readout(parameters, h)
    results = unstack(parameters | {"activity": h[:, 0], "outputs": outputs[:, 0]})
    failed |= [not np.isfinite(arrays["outputs"]).all() for arrays in results]
    labels = {name: {"network": shard.group, "pair": data["pair"][rows[name]]} for name in rows}
    return finished(runs, results, failed, labels)


def costs(settings: Network) -> recurrence.Costs:
    synapses = dict.fromkeys(WEIGHTS, settings.weight_cost)
    return recurrence.Costs(
        settings.error_cost, settings.activity_cost, settings.negativity_cost, synapses
    )


def initial(neurons: int, rng: np.random.Generator) -> Arrays:
    """Orthogonal weights and zero biases."""
    network = {name: np.zeros(shape) for name, shape in recurrence.shapes(2, neurons, 2).items()}
    for name in WEIGHTS:
        rows, columns = network[name].shape
        network[name] = ortho_group.rvs(max(rows, columns), random_state=rng)[:rows, :columns]
    return network
