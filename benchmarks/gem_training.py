"""A shard of 784-784-10 S-GEM networks, against PyTorch with factored layers and fused Adam."""

from pathlib import Path

import numpy as np
import torch

from benchmarks.timing import Timing, seconds
from neuropriors.replication.experiments.gem import Data
from neuropriors.replication.experiments.gem.images import load_images
from neuropriors.replication.training.ensemble import flushed_denormals
from neuropriors.replication.training.gem.networks import build
from neuropriors.replication.training.gem.trainer import (
    Samples,
    pixels,
    shuffled_batches,
    train_network,
)
from neuropriors.replication.training.schedules import constant

RUNS, STEPS, BATCH, RATE = 5, 100, 64, 0.003
PIXELS, HIDDEN, CLASSES, GENES = 784, 784, 10, 30
SIZES = PIXELS, HIDDEN, CLASSES
# Each matrix enters three products a step, but for the first, through which no gradient returns.
MULTIPLY_ADDS = BATCH * GENES * (2 * PIXELS + 3 * (2 * HIDDEN + 2 * GENES + CLASSES))


def generators():
    return [np.random.default_rng(seed) for seed in range(RUNS)]


def compiled(inputs, labels):
    """The trained networks."""
    models = []
    for random in generators():
        model = build(SIZES, "sgem", GENES, random)
        objective = Samples(inputs, labels.numpy()).objective(CLASSES, random, BATCH)
        train_network(model, objective, STEPS, constant(RATE))
        models.append(model)
    return models


def factored(inputs, labels):
    """The same for `encode`'s layers, which never build W, from the same weights and batches."""
    models = []
    for random in generators():
        model = build(SIZES, "sgem", GENES, random)
        optimiser = torch.optim.Adam(model.parameters(), lr=RATE, fused=True)
        batches = shuffled_batches(random, len(inputs), BATCH)
        with flushed_denormals():
            for _ in range(STEPS):
                chosen = torch.from_numpy(next(batches))
                optimiser.zero_grad()
                logits = model(inputs.index_select(0, chosen))
                torch.nn.functional.cross_entropy(logits, labels[chosen]).backward()
                optimiser.step()
        models.append(model)
    return models


def time_and_losses(train, inputs, labels):
    trained = []
    taken = seconds(lambda: trained.append(train(inputs, labels)))
    losses = [torch.nn.functional.cross_entropy(model(inputs), labels) for model in trained[-1]]
    return taken, torch.stack(losses)


def run() -> list[Timing]:
    digits = load_images(Data(images="digits"), Path())
    samples = pixels(digits["train_images"]), torch.tensor(digits["train_labels"])
    ours_s, ours = time_and_losses(compiled, *samples)
    gflops = 2e-9 * MULTIPLY_ADDS * STEPS * RUNS / ours_s
    note = f"{RUNS} networks, {GENES} genes, {STEPS} steps at batch {BATCH}; {gflops:.0f} GFLOPS"
    baseline_s, theirs = time_and_losses(factored, *samples)
    torch.testing.assert_close(ours, theirs, rtol=0.01, atol=0)
    return [Timing("gem-training-factored", ours_s, baseline_s, note=note)]
