import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from neuropriors.replication.training import perceptron
from neuropriors.replication.training.ensemble import autograd, stack


@pytest.mark.slow
@given(st.integers(0, 2**32 - 1), st.integers(1, 30), st.integers(1, 18))
def test_the_kernel_gives_autograds_loss_and_gradient(seed, hidden, outputs):
    rng, samples = np.random.default_rng(seed), 81  # each number of samples is compiled anew
    parameters = stack([perceptron.initial(rng, samples, hidden, outputs) for _ in range(2)])
    inputs = torch.eye(samples)[rng.permutation(samples)]
    targets = torch.tensor(rng.normal(size=(samples, outputs))).float()
    probability = torch.tensor(rng.dirichlet(np.ones(samples), 2)).float()

    def loss(parameters, step):
        error, energy = perceptron.error_and_energy(parameters, inputs, targets, probability)
        return error + 0.7 * energy

    compiled = perceptron.gradient(inputs, targets, probability, lambda step: 0.7)
    torch.testing.assert_close(compiled(parameters, 0), autograd(loss)(parameters, 0))
