"""A shard of 784-784-10 S-GEM networks, against PyTorch with factored layers and fused Adam."""

from functools import partial
from pathlib import Path

import numpy as np
import torch

from benchmarks.timing import Timing, seconds
from neuropriors.replication.experiments.gem import Data
from neuropriors.replication.experiments.gem.images import load_images
from neuropriors.replication.training.ensemble import flushed_denormals
from neuropriors.replication.training.gem.architecture import Architecture, build
from neuropriors.replication.training.gem.stack import Stack
from neuropriors.replication.training.gem.trainer import (
    Samples,
    minibatches,
    pixels,
    train_plainly,
    train_stack,
)
from neuropriors.replication.training.schedules import constant

RUNS, STEPS, BATCH, RATE = 5, 100, 64, 0.003
PIXELS, HIDDEN, CLASSES, GENES = 784, 784, 10, 30
ARCHITECTURE = Architecture((PIXELS, HIDDEN, CLASSES), "sgem", GENES)
# Each matrix enters three products a step, but for the first, through which no gradient returns.
MULTIPLY_ADDS = BATCH * GENES * (2 * PIXELS + 3 * (2 * HIDDEN + 2 * GENES + CLASSES))


def generators():
    return [np.random.default_rng(seed) for seed in range(RUNS)]


def stacked(train, inputs, labels):
    """A function that gives the trained networks' outputs."""
    randoms = generators()
    networks = Stack.initial(ARCHITECTURE, randoms)
    objective = Samples(inputs, labels).objective(CLASSES, randoms, BATCH)
    train(networks, objective, steps=STEPS, rate=constant(RATE), observe=None, after=())
    return networks.outputs


def factored(inputs, labels):
    """The same for `encode`'s layers, which never build W, from the same weights and batches."""
    models = []
    for random in generators():
        model = build(ARCHITECTURE, int(random.integers(2**63)))
        optimiser = torch.optim.Adam(model.parameters(), lr=RATE, fused=True)
        batches = minibatches([random], len(inputs), BATCH)
        with flushed_denormals():
            for _ in range(STEPS):
                (chosen,) = next(batches)
                optimiser.zero_grad()
                logits = model(inputs.index_select(0, chosen))
                torch.nn.functional.cross_entropy(logits, labels[chosen]).backward()
                optimiser.step()
        models.append(model.requires_grad_(False))
    return lambda inputs: [model(inputs) for model in models]


def time_and_losses(train, inputs, labels):
    trained = []
    taken = seconds(lambda: trained.append(train(inputs, labels)))
    losses = [torch.nn.functional.cross_entropy(logits, labels) for logits in trained[-1](inputs)]
    return taken, torch.stack(losses)


def run() -> list[Timing]:
    digits = load_images(Data(images="digits"), Path())
    samples = pixels(digits["train_images"]), torch.tensor(digits["train_labels"])
    ours_s, ours = time_and_losses(partial(stacked, train_stack), *samples)
    gflops = 2e-9 * MULTIPLY_ADDS * STEPS * RUNS / ours_s
    note = f"{RUNS} networks, {GENES} genes, {STEPS} steps at batch {BATCH}; {gflops:.0f} GFLOPS"
    peers = {"factored": factored, "stacked": partial(stacked, train_plainly)}
    timings = []
    for name, train in peers.items():
        baseline_s, theirs = time_and_losses(train, *samples)
        torch.testing.assert_close(ours, theirs, rtol=0.01, atol=0)
        timings.append(Timing(f"gem-training-{name}", ours_s, baseline_s, note=note))
    return timings
