"""The source autoencoder's sweep as one stack, against JAX and against plain PyTorch."""

from itertools import cycle, islice, pairwise

import numpy as np
import torch
from torch import nn

from benchmarks.timing import Timing, paper_settings, seconds
from neuropriors.replication.core.runs import Shard, generator
from neuropriors.replication.experiments.feedforward.lattice_data import training_points
from neuropriors.replication.experiments.feedforward.source_autoencoder.data import make
from neuropriors.replication.experiments.feedforward.source_autoencoder.train import (
    standardised,
    train,
)
from neuropriors.replication.training import autoencoder, schedules
from neuropriors.replication.training.ensemble import minibatches

STEPS = 500


def perceptron(widths, start):
    layers = [layer for pair in pairwise(widths) for layer in (nn.Linear(*pair), nn.ReLU())]
    network = nn.Sequential(*layers[:-1])
    nn.utils.vector_to_parameters(torch.tensor(start).float(), network.parameters())
    return network


def plain_loop(settings, data, condition, seed):
    """One run, as a PyTorch tutorial would train it. Returns its encoder and decoder."""
    sizes, rng = autoencoder.Sizes(3, settings.hidden, settings.latents), generator(condition, seed)
    start = autoencoder.initialise(sizes, settings.initial_scale, rng)
    encoder = perceptron(sizes.encoder, start["encoder"])
    decoder = perceptron(sizes.decoder, start["decoder"])
    parameters = [*encoder.parameters(), *decoder.parameters()]
    inputs = standardised(data["sources"][training_points(data, condition)])

    # Adam's own decay is the gradient of the weight cost, and is faster than autograd's.
    optimiser = torch.optim.Adam(parameters, weight_decay=2 * settings.weight_cost, fused=True)
    rate = schedules.cosine(settings.lr, settings.steps, settings.warm_up)
    picks = minibatches([rng], [np.arange(len(inputs))], settings.batch)
    for step, (rows,) in enumerate(islice(picks, settings.steps)):
        sources = torch.from_numpy(inputs.take(rows, axis=0))
        latents = encoder(sources)
        loss = (
            settings.reconstruction_cost * nn.functional.mse_loss(decoder(latents), sources)
            + settings.activity_cost * latents.square().mean()
            + settings.negativity_cost * (-latents).relu().mean()
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.param_groups[0]["lr"] = rate(step)
        optimiser.step()
    return encoder, decoder


def run() -> list[Timing]:
    return [against_jax(), against_pytorch()]


def layers(vector, widths):
    """A perceptron's vector as a list of weights and biases."""
    shapes = [shape for i, o in pairwise(widths) for shape in [(o, i), (o, 1)]]
    parts = np.split(vector, np.cumsum(np.prod(shapes, axis=1))[:-1])
    parts = [part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)]
    return list(zip(parts[::2], parts[1::2], strict=True))


def against_jax() -> Timing:
    """Both sides are handed the same minibatches' row numbers."""
    from benchmarks.jax_peer import jax, race, stacked

    def apply(half, x):
        for depth, (weights, biases) in enumerate(half):
            x = weights @ (jax.nn.relu(x) if depth else x) + biases
        return x

    def loss(halves, _, rows):
        sources = jax.numpy.asarray(table)[rows].T
        latents = apply(halves[0], sources)
        return (
            costs.reconstruction * ((apply(halves[1], latents) - sources) ** 2).mean()
            + costs.activity * (latents**2).mean()
            + costs.negativity * jax.nn.relu(-latents).mean()
            + costs.weights * sum((part**2).sum() for part in jax.tree.leaves(halves))
        )

    paper, steps, rng = paper_settings("source-autoencoder"), 25, np.random.default_rng(0)
    settings, data = paper.train, make(paper.data)
    runs = len(data["condition"]) * paper.seeds_per_job
    sizes = autoencoder.Sizes(3, settings.hidden, settings.latents)
    costs = autoencoder.Costs(
        settings.reconstruction_cost,
        settings.activity_cost,
        settings.negativity_cost,
        settings.weight_cost,
    )
    table = standardised(data["sources"][training_points(data, data["condition"][0])])
    picks = rng.integers(len(table), size=(steps, runs, settings.batch), dtype=np.uint32)
    networks = [autoencoder.initialise(sizes, settings.initial_scale, rng) for _ in range(runs)]
    halves = [
        (layers(network["encoder"], sizes.encoder), layers(network["decoder"], sizes.decoder))
        for network in networks
    ]
    arguments = stacked(halves), None, picks.swapaxes(0, 1)
    ours = autoencoder.gradient(sizes, costs, torch.from_numpy(table), cycle(picks))
    # Each weight is used once forwards and twice backwards, but for the first layer's.
    weights = [i * o for i, o in pairwise(sizes.encoder + sizes.decoder[1:])]
    flops = 2 * (3 * sum(weights) - weights[0]) * settings.batch
    rates = [settings.lr] * steps
    return race("source-autoencoder", networks, ours, loss, arguments, rates, flops)


def against_pytorch() -> Timing:
    paper = paper_settings("source-autoencoder")
    settings = paper.train.model_copy(update={"steps": STEPS, "warm_up": STEPS // 10})
    data, shard = make(paper.data), Shard("sweep", range(paper.seeds_per_job))
    conditions = data["condition"].tolist()
    runs, sample = len(shard.runs(conditions)), conditions[::6]
    ours = seconds(lambda: train(settings, data, shard), 2)
    plain = seconds(lambda: [plain_loop(settings, data, name, 0) for name in sample], 2)
    note = f"{runs} runs of {STEPS} steps; the baseline scaled from {len(sample)} of them"
    return Timing("source-autoencoder", ours, plain * runs / len(sample), note=note)
