"""What the constraints do to an autoencoder. Run this file for the table in docs/constraints.md."""

from functools import partial

import pandas as pd
import pytest
import torch
from torch import nn

from neuropriors.nn import Constraints, measure_layers

pytestmark = pytest.mark.slow


def mixture(is_orthogonal=True):
    sources, mixing = torch.empty(2000, 3).uniform_(-1.7, 1.7), torch.randn(3, 12) / 3**0.5
    return sources @ (nn.init.orthogonal_(mixing, gain=2) if is_orthogonal else mixing), sources


def waves():
    """As many inputs as the mixture has, and as loud, but each is a sine of it."""
    inputs, sources = mixture()
    sines = torch.sin(2 * inputs + 6.28 * torch.rand(12))
    return (sines - sines.mean(0)) / sines.std(0), sources


def blob(is_standardised=True):
    """Images of 12 x 12 pixels, and the blob's x, y and brightness."""
    sources, pixels = torch.rand(2000, 3), torch.cartesian_prod(*[torch.linspace(0, 1, 12)] * 2)
    distances = torch.cdist(0.2 + 0.6 * sources[:, :2], pixels)
    images = (0.5 + sources[:, 2:]) * torch.exp(-(distances**2) / (2 * 0.15**2))
    standardised = (images - images.mean(0)) / images.var(0).mean().sqrt()
    return standardised if is_standardised else images, sources


def train(data, hidden, lr, costs, seed):
    """The scores of the 6 latent neurons, and the error as a share of the inputs' variance."""
    torch.manual_seed(seed)
    inputs, sources = data()
    size = inputs.shape[1]
    encoder = nn.Sequential(nn.Linear(size, hidden), nn.ReLU(), nn.Linear(hidden, 6))
    model = nn.Sequential(encoder, nn.Linear(6, hidden), nn.ReLU(), nn.Linear(hidden, size))
    penalty = (lambda: 0) if costs is None else Constraints(model, "0", **costs).penalty
    optimiser = torch.optim.Adam(model.parameters(), lr=lr, fused=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, 1000)
    for _ in range(1000):
        batch = inputs[torch.randint(2000, (256,))]
        optimiser.zero_grad()
        (nn.functional.mse_loss(model(batch), batch) + penalty()).backward()
        optimiser.step()
        schedule.step()
    error = nn.functional.mse_loss(model(inputs), inputs) / inputs.var(0).mean()
    return measure_layers(model, inputs, sources, "0").assign(error=error.item())


def runs(*case, seeds):
    table = pd.concat([train(*case, seed) for seed in range(seeds)])
    return table[["score", "rotated", "error"]]


def test_the_default_costs_disentangle_an_orthogonal_mixture():
    free, constrained = (runs(mixture, 16, 0.01, costs, seeds=3).median() for costs in (None, {}))
    assert constrained.score > 0.9 and constrained.error < 0.03
    assert free.score < free.rotated + 0.2


@pytest.mark.parametrize("is_standardised", [True, False])
def test_the_default_costs_let_an_autoencoder_learn_images(is_standardised):
    assert runs(partial(blob, is_standardised), 128, 0.003, {}, seeds=1).error.item() < 0.08


def test_the_default_costs_let_a_wide_autoencoder_learn_a_task_that_needs_its_width():
    assert runs(waves, 128, 0.01, {}, seeds=1).error.item() < 0.1


if __name__ == "__main__":
    STRONG = {"activity_cost": 0.1, "weight_cost": 0.01, "negativity_cost": 2}
    for name, *case in [
        ("orthogonal", mixture, 16, 0.01, None),
        ("orthogonal", mixture, 16, 0.01, {}),
        ("orthogonal", mixture, 128, 0.01, {}),
        ("orthogonal", mixture, 128, 0.01, STRONG),
        ("waves", waves, 128, 0.01, {}),
        ("waves", waves, 128, 0.01, STRONG),
        ("Gaussian", partial(mixture, False), 16, 0.01, {}),
        ("blob", blob, 128, 0.003, None),
        ("blob", blob, 128, 0.003, {}),
        ("blob", blob, 128, 0.003, STRONG),
    ]:
        table = runs(*case, seeds=5).agg(["median", "min", "max"])
        print(f"{name}, {case[1]} hidden, costs {case[3]}\n{table.round(3)}")
