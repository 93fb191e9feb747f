"""What-where's two sweeps, against JAX and against plain PyTorch."""

from functools import partial

import numpy as np
import torch
from torch import nn

from benchmarks.timing import Timing, paper_settings, seconds
from neuropriors.replication.core.runs import Shard, generator
from neuropriors.replication.experiments.feedforward.what_where.data import make
from neuropriors.replication.experiments.feedforward.what_where.train import Condition, train
from neuropriors.replication.training import perceptron, schedules
from neuropriors.replication.training.ensemble import autograd

STEPS = 500
EPOCHS = 20


def plain_loop(settings, data, condition, seed):
    """One run, as a PyTorch tutorial would train it. Returns its two layers."""
    first, second = nn.Linear(81, settings.hidden), nn.Linear(settings.hidden, 2)
    parameters = [first.weight, first.bias, second.weight, second.bias]
    start = perceptron.initial(generator(condition, seed), 81, settings.hidden, 2)
    for parameter, values in zip(parameters, start.values(), strict=True):
        parameter.data = torch.tensor(values).float()
    counts = data["counts"][data["condition"].tolist().index(condition)]
    images, sources = (
        torch.tensor(data[name].repeat(counts, axis=0)).float() for name in ("images", "sources")
    )
    falls = [share * settings.steps for share in settings.cost_falls_between]
    cost = schedules.geometric(settings.first_energy_cost, settings.energy_cost, *falls)
    optimiser = torch.optim.Adam(parameters, settings.lr)
    decay = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, settings.steps)
    for step in range(settings.steps):
        hidden = first(images).relu()
        error = (second(hidden) - sources).square().mean(0).sum()
        energy = (
            hidden.square().mean() + first.weight.square().mean() + second.weight.square().mean()
        )
        optimiser.zero_grad()
        (error + cost(step) * energy).backward()
        optimiser.step()
        decay.step()
    return first, second


def run() -> list[Timing]:
    return [against_jax(), full_batch(), minibatch()]


def against_jax() -> Timing:
    """JAX too is told that each image is one pixel, and so skips the first product."""
    from benchmarks.jax_peer import jax, race, stacked

    def loss(w, probability, cost):
        hidden = jax.nn.relu(w["w_in"] + w["b_in"][:, None])
        errors = w["w_out"] @ hidden + w["b_out"][:, None] - targets
        synapses = (w["w_in"] ** 2).mean() + (w["w_out"] ** 2).mean()
        return probability @ ((errors**2).sum(0) + cost * (hidden**2).mean(0)) + cost * synapses

    paper, steps = paper_settings("what-where"), 200
    settings, data = paper.train, make(paper.data)
    counts = data["counts"].repeat(paper.seeds_per_job, axis=0)
    probability = np.float32(counts / counts.sum(axis=1, keepdims=True))
    images, sources = np.float32(data["images"]), np.float32(data["sources"])
    by_pixel, cost = images.argmax(0), settings.cost(steps)
    targets, rng = sources[by_pixel].T, np.random.default_rng(0)
    networks = [perceptron.initial(rng, 81, settings.hidden, 2) for _ in counts]
    task, rate = (
        [*map(torch.tensor, (images, sources, probability))],
        schedules.cosine(settings.lr, steps),
    )
    problem = perceptron.Problem(*task[:2], rate, cost)
    batches = [Condition({}, own, steps).batches(rng) for own in counts]

    def plain(parameters, step):
        found = perceptron.outcome(parameters, *task)
        return found["error"] + cost(step) * found["energy"]

    ours = partial(perceptron.compiled_fit, problem=problem, batches=batches)
    costs = np.float32([[*map(cost, range(steps))]] * len(counts))
    arguments = stacked(networks), probability[:, by_pixel], costs
    rates = [*map(rate, range(steps))]
    flops = 2 * 3 * networks[0]["w_out"].size * len(images)
    return race("what-where", networks, autograd(plain), loss, arguments, rates, flops, train=ours)


def minibatch() -> Timing:
    """The baseline is the definition, which stacks every run, and so is far faster than a loop."""
    paper = paper_settings("what-where")
    settings, data = paper.groups()["minibatch"], make(paper.data)
    short, seeds = settings.model_copy(update={"epochs": EPOCHS}), range(paper.seeds_per_job)
    # Only a device named just "cpu" takes the compiled loop.
    plain = seconds(lambda: train(short, data, Shard("minibatch", seeds, "cpu:0")), 2)
    whole = seconds(lambda: train(settings, data, Shard("minibatch", range(1))), 2)
    conditions = len(data["condition"])
    note = f"one network, of {settings.epochs} epochs; the baseline scaled from {EPOCHS}"
    baseline = plain * settings.epochs / EPOCHS / (conditions * len(seeds))
    return Timing("what-where-minibatch", whole / conditions, baseline, note=note)


def full_batch() -> Timing:
    paper = paper_settings("what-where")
    settings, data = (
        paper.groups()["sweep"].model_copy(update={"steps": STEPS}),
        make(paper.data),
    )
    seeds = paper.seeds_per_job
    conditions, shard = data["condition"].tolist(), Shard("sweep", range(seeds))
    ours = seconds(lambda: train(settings, data, shard))
    one_seed = seconds(lambda: [plain_loop(settings, data, name, 0) for name in conditions], 2)
    note = f"{len(conditions) * seeds} runs of {STEPS} steps; the baseline scaled from one seed"
    return Timing("what-where", ours, one_seed * seeds, note=note)
