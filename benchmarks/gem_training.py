"""A shard of 784-784-10 S-GEM networks, against plain PyTorch that builds W at every step."""

import numpy as np
import torch
from torch import nn

from benchmarks.timing import Timing, seconds
from neuropriors.arrays import Array
from neuropriors.replication.gem.architecture import Architecture, build
from neuropriors.replication.gem.stack import Stack
from neuropriors.replication.gem.training import classification, train_stack
from neuropriors.replication.training.ensemble import flushed_denormals
from neuropriors.replication.training.schedules import constant

RUNS, STEPS, BATCH, RATE = 10, 20, 64, 0.01


def run() -> list[Timing]:
    random = np.random.default_rng(0)
    images = random.integers(256, size=(10_000, 784), dtype=np.uint8)
    labels = random.integers(10, size=len(images))
    timings = []
    for name, activation in ("gem-training", "relu"), ("gem-training-linear", "linear"):
        architecture = Architecture((784, 784, 10), "sgem", 30, activation, learn_biases=False)
        timings.append(
            Timing(
                name,
                ours_s=stacked(architecture, images, labels),
                baseline_s=one_at_a_time(architecture, images, labels),
                target=4,
                note=f"{RUNS} networks, 30 genes, {activation}, {STEPS} steps at batch {BATCH}",
            )
        )
    return timings


def stacked(architecture: Architecture, images: Array, labels: Array) -> float:
    generators = [np.random.default_rng(seed) for seed in range(RUNS)]
    networks = Stack.initial(architecture, generators)
    objective = classification(images, labels, generators, BATCH)
    return seconds(lambda: train_stack(networks, objective, steps=STEPS, rate=constant(RATE)))


def one_at_a_time(architecture: Architecture, images: Array, labels: Array) -> float:
    inputs, targets = torch.tensor(images) / 255, torch.tensor(labels)
    models = [build(architecture, seed) for seed in range(RUNS)]

    def train() -> None:
        for model in models:
            first, activation, second = model
            optimiser = torch.optim.Adam(model.parameters(), lr=RATE)
            for _ in range(STEPS):
                batch = torch.randint(len(inputs), (BATCH,))
                hidden = activation(nn.functional.linear(inputs[batch], first.weight, first.bias))
                logits = nn.functional.linear(hidden, second.weight, second.bias)
                optimiser.zero_grad()
                nn.functional.cross_entropy(logits, targets[batch]).backward()
                optimiser.step()

    # Our trainer flushes denormal numbers, so the baseline may too.
    with flushed_denormals():
        return seconds(train)
