"""A training step with `Constraints`, against the same loss written by hand."""

import copy
from statistics import median

import torch
from torch import nn

from benchmarks.timing import Timing, seconds
from neuropriors.nn import Constraints

ACTIVITY, WEIGHT, NEGATIVITY = 0.1, 0.01, 2.0
ROUNDS, STEPS = 40, 10


def autoencoder():
    """The size at which hooks cost most, since a step is nearly all interpreter overhead."""
    encoder = nn.Sequential(nn.Linear(12, 32), nn.ReLU(), nn.Linear(32, 6))
    decoder = nn.Sequential(nn.Linear(6, 32), nn.ReLU(), nn.Linear(32, 12))
    return nn.Sequential(encoder, decoder), torch.randn(64, 12)


def convolutional():
    """Much activity for each weight, where copying it costs most."""
    model = nn.Sequential(nn.Conv2d(1, 16, 3, padding=1), nn.Conv2d(16, 1, 3, padding=1))
    return model, torch.randn(16, 1, 28, 28)


def compare(name, model, inputs):
    plain = copy.deepcopy(model)
    constraints = Constraints(model, "0", ACTIVITY, WEIGHT, NEGATIVITY)
    encoder, decoder = plain
    weights = [parameter for parameter in plain.parameters() if parameter.dim() > 1]

    def with_hooks():
        return nn.functional.mse_loss(model(inputs), inputs) + constraints.penalty()

    def by_hand():
        latents = encoder(inputs)
        return (
            nn.functional.mse_loss(decoder(latents), inputs)
            + ACTIVITY * latents.square().mean()
            + NEGATIVITY * (-latents).relu().mean()
            + WEIGHT * sum(weight.square().sum() for weight in weights)
        )

    def trainer(network, loss):
        optimiser = torch.optim.Adam(network.parameters(), fused=True)

        def train():
            for _ in range(STEPS):
                optimiser.zero_grad()
                loss().backward()
                optimiser.step()

        return train

    torch.testing.assert_close(with_hooks(), by_hand())
    trainers = trainer(model, with_hooks), trainer(plain, by_hand)
    # In turns, so that a busy spell of the machine slows both.
    rounds = [[seconds(train, 1) for train in trainers] for _ in range(ROUNDS)]
    ours, baseline = map(median, zip(*rounds, strict=True))
    note = f"{STEPS} steps on inputs of shape {tuple(inputs.shape)}"
    return Timing(name, ours, baseline, note=note)


def run() -> list[Timing]:
    torch.manual_seed(0)
    return [compare("constraints", *autoencoder()), compare("constraints-conv", *convolutional())]
