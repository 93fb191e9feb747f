"""The source autoencoder's sweep as one stack, against plain PyTorch on one network at a time."""

from itertools import islice, pairwise
from pathlib import Path

import torch
from torch import nn

from benchmarks.timing import Timing, paper_settings, seconds
from neuropriors.replication.core.runs import Shard, generator
from neuropriors.replication.feedforward.lattice_data import training_points
from neuropriors.replication.feedforward.source_autoencoder import model as autoencoder
from neuropriors.replication.feedforward.source_autoencoder.data import make
from neuropriors.replication.feedforward.source_autoencoder.train import (
    minibatches,
    standardised,
    train,
)
from neuropriors.replication.training import schedules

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
    picks = minibatches([rng], [range(len(inputs))], settings.batch)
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
    paper = paper_settings("source-autoencoder")
    settings = paper.train.model_copy(update={"steps": STEPS, "warm_up": STEPS // 10})
    data, shard = make(paper.data, Path()), Shard("sweep", range(paper.seeds_per_job))
    conditions = data["condition"].tolist()
    runs, sample = len(shard.runs(conditions)), conditions[::6]
    ours = seconds(lambda: train(settings, data, shard), 2)
    plain = seconds(lambda: [plain_loop(settings, data, name, 0) for name in sample], 2)
    note = f"{runs} runs of {STEPS} steps; the baseline scaled from {len(sample)} of them"
    return [Timing("source-autoencoder", ours, plain * runs / len(sample), target=6, note=note)]
