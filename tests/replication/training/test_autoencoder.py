import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn

from neuropriors.replication.training import autoencoder
from neuropriors.replication.training.autoencoder import Costs, Sizes
from neuropriors.replication.training.ensemble import autograd, stack

SIZES = Sizes(sources=3, hidden=16, latents=6)


def ensemble(runs, rng, sizes=SIZES):
    return stack([autoencoder.initialise(sizes, 1.0, rng) for _ in range(runs)])


def loss_and_gradient(parameters, sizes, costs, sources, picks):
    return autoencoder.gradient(sizes, costs, torch.tensor(sources), iter([picks]))(parameters, 0)


def test_a_perceptron_is_three_linear_layers_in_pytorchs_order():
    layers = nn.Sequential(
        nn.Linear(3, 16), nn.ReLU(), nn.Linear(16, 16), nn.ReLU(), nn.Linear(16, 6)
    )
    vector, inputs = nn.utils.parameters_to_vector(layers.parameters()), torch.randn(1, 7, 3)
    ours = autoencoder.perceptron(vector[None], SIZES.encoder, inputs)
    torch.testing.assert_close(ours, layers(inputs))


def test_the_loss_of_a_network_that_is_all_biases():
    parameters = {name: 0 * value for name, value in ensemble(1, np.random.default_rng(0)).items()}
    parameters["encoder"][0, -6:] = torch.tensor([3.0, -3, 0, 0, 0, 0])
    loss = autoencoder.loss(parameters, SIZES, Costs(1, 10, 100, 1000), 2 * torch.ones(1, 5, 3))
    assert loss.item() == pytest.approx(4 + 10 * 18 / 6 + 100 * 3 / 6 + 1000 * 18)


@pytest.mark.slow
@pytest.mark.parametrize("sizes", [SIZES, Sizes(32, 64, 8, 6), Sizes(5, 7, 9), Sizes(2, 19, 1, 3)])
@settings(max_examples=20, deadline=None)
@given(st.integers(1, 200), st.tuples(*[st.floats(0, 10, width=32)] * 4), st.integers(0, 99))
def test_the_kernel_matches_autograd(sizes, batch, costs, seed):
    rng, costs = np.random.default_rng(seed), Costs(*costs)
    parameters, sources = ensemble(3, rng, sizes), rng.standard_normal((50, sizes.sources), "f4")
    picks = rng.integers(50, size=(3, batch), dtype=np.uint32)
    plain = autograd(lambda p, _: autoencoder.loss(p, sizes, costs, torch.tensor(sources[picks])))
    ours = loss_and_gradient(parameters, sizes, costs, sources, picks)
    torch.testing.assert_close(ours, plain(parameters, 0), rtol=1e-4, atol=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("levels", [0, 6])
def test_a_diverged_run_stays_nan_and_spoils_no_other(levels):
    rng = np.random.default_rng(0)
    parameters, sources = ensemble(2, rng), rng.standard_normal((8, 3), np.float32)
    arguments = Sizes(3, 16, 6, levels), Costs(1, 1, 1, 0), sources, np.zeros((2, 4), np.uint32)
    before, _ = loss_and_gradient(parameters, *arguments)
    parameters["encoder"][0, 0] = torch.nan
    after, gradients = loss_and_gradient(parameters, *arguments)
    assert after[0].isnan()
    assert after[1] == before[1]
    assert gradients["encoder"][1].isfinite().all()
