"""The compiled steps and the stacked weights, against the plain model that `encode` makes."""

import gc
import weakref
from functools import partial

import numpy as np
import pytest
import torch
from torch import nn
from torch.testing import assert_close

from neuropriors.replication.training.adam import BETA1
from neuropriors.replication.training.gem import stacked
from neuropriors.replication.training.gem.compiled import CompiledRun
from neuropriors.replication.training.gem.networks import build, layers, tensors
from neuropriors.replication.training.gem.trainer import (
    Batches,
    Samples,
    pixels,
    shuffled_batches,
    train_network,
    train_plainly,
)
from neuropriors.replication.training.schedules import constant, cosine

SIZES = (16, 9, 4, 3)
LINEAR, SIGMOID = (partial(build, activation=unit) for unit in (nn.Identity, nn.Sigmoid))
ARCHITECTURES = [
    partial(build, SIZES, "direct", 0),
    partial(build, SIZES, "random_basis", 7),
    partial(build, SIZES, "gem", 3),
    partial(build, (16, 3), "gem", 3, learn_readout=False, learn_biases=False),
    partial(LINEAR, SIZES, "gem", 3, shared_rule=False),
    partial(build, SIZES, "sgem", 5, width=0.8),
    partial(LINEAR, SIZES, "sgem", 5, learn_biases=False, width=0.8),
    partial(LINEAR, (16, 3), "sgem", 5),
    partial(SIGMOID, (16, 6, 3), "sgem", 5, learn_gaussians=False, grids=((2, 8), None, (1, 3))),
]
# Layers of several vectors and a part of one.
WIDE = [
    partial(SIGMOID, (49, 81, 10), "direct", 0),
    partial(build, (70, 130, 850), "direct", 0),  # skips zeros, and multiplies in pieces
    partial(build, (49, 36, 20), "random_basis", 18),
    partial(SIGMOID, (49, 81, 50), "gem", 35),
    partial(build, (49, 51, 10), "sgem", 35, grids=(None, (3, 17), (1, 10))),
]
IMAGES = np.random.default_rng(0).integers(256, size=(50, 16), dtype=np.uint8)
LABELS = np.random.default_rng(1).integers(3, size=50)
INPUTS = pixels(IMAGES)
SAMPLES = Samples(INPUTS, LABELS)


def trained_by_pytorch(architecture, seed, steps):
    random = np.random.default_rng(seed)
    model = architecture(random)
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01)
    batches = shuffled_batches(random, len(IMAGES), 8)
    for _ in range(steps):
        chosen = next(batches)
        optimiser.zero_grad()
        logits = model(INPUTS[chosen])
        torch.nn.functional.cross_entropy(logits, torch.tensor(LABELS)[chosen]).backward()
        optimiser.step()
    return model


@pytest.mark.parametrize("architecture", ARCHITECTURES)
@pytest.mark.slow
def test_a_compiled_run_ends_where_the_plain_loop_ends(architecture):
    random = np.random.default_rng(4)
    network = architecture(random)
    assert not train_network(network, SAMPLES.objective(3, random, 8), 15, constant(0.01))

    model = trained_by_pytorch(architecture, seed=4, steps=15)
    assert_close(tensors(network), tensors(model), atol=2e-4, rtol=0)
    expected = model(INPUTS)
    assert_close(network(INPUTS), expected, atol=1e-3, rtol=0)
    assert SAMPLES.accuracy(network) == (expected.argmax(1).numpy() == LABELS).mean()


@pytest.mark.parametrize("is_binary", [False, True])
@pytest.mark.parametrize("architecture", [*ARCHITECTURES, *WIDE])
@pytest.mark.slow
def test_a_compiled_step_has_the_plain_loss_and_gradient(architecture, is_binary):
    network, random = architecture(np.random.default_rng(0)), torch.Generator().manual_seed(0)
    sizes = architecture.args[0]
    inputs, targets = (torch.rand(30, sizes[at], generator=random) for at in (0, -1))
    inputs *= inputs > 0.5
    targets = targets if is_binary else targets.softmax(1)
    chosen = torch.randint(30, (1, 19), generator=random).numpy()
    loss = Batches(inputs, targets, chosen, is_binary).loss(network)
    loss.backward()

    run = CompiledRun(network, batch=19)
    run.train((inputs.numpy(), targets.numpy(), chosen, is_binary), np.array([0.01]))
    assert run.loss == pytest.approx(loss.item(), rel=1e-5)
    # Adam's first mean is a share of the gradient. Stored, it takes each parameter's shape.
    run.values[: len(run.mean)] = run.mean / (1 - BETA1)
    run.store()
    for found in (tensor for tensor in network.parameters() if tensor.requires_grad):
        assert_close(found, found.grad, rtol=0, atol=1e-4 * found.grad.abs().max().item())


@pytest.mark.slow
def test_the_gpu_path_takes_the_steps_that_a_compiled_run_takes():
    def seen(train):
        random, outputs = np.random.default_rng(4), []
        network = build(SIZES, "sgem", 5, random, width=0.8)

        def observe():
            outputs.append(network(INPUTS))
            return len(outputs) == 2

        train(network, SAMPLES.objective(3, random, 8), 20, cosine(0.01, 20), observe, {2, 9, 12})
        return torch.stack([*outputs, network(INPUTS)])

    compiled = seen(train_network)
    assert len(compiled) == 3 and torch.equal(compiled[1], compiled[2])
    assert_close(seen(train_plainly), compiled, atol=1e-4, rtol=0)


@pytest.mark.parametrize("kind", ["direct", "gem", "sgem"])
def test_stacked_weights_are_those_of_each_network(kind):
    networks = [build(SIZES, kind, 5, np.random.default_rng(seed)) for seed in range(2)]
    each = [*map(tensors, networks)]
    stack = {name: torch.stack([own[name] for own in each]) for name in each[0]}
    found = [weight[1].T for weight in stacked.weights(stack, SIZES)]
    assert_close(found, [layer.weight for layer in layers(networks[1])])


@pytest.mark.slow
def test_a_diverged_run_fails_and_stops():
    random = np.random.default_rng(0)
    network = build(SIZES, "gem", 3, random)
    network[0].bias.data[0] = torch.nan
    before = network[0].rule.clone()
    assert train_network(network, SAMPLES.objective(3, random, 8), 3, constant(0.01))
    assert torch.equal(network[0].rule, before)


def test_a_pass_of_minibatches_repeats_no_sample():
    batches = shuffled_batches(np.random.default_rng(0), samples=10, size=3)
    first, second = (np.hstack([next(batches) for _ in range(3)]).tolist() for _ in range(2))
    assert len(set(first)) == len(set(second)) == 9
    assert first != second


def test_a_diverged_run_has_no_accuracy():
    network = build(SIZES, "gem", 3, np.random.default_rng(0))
    assert np.isfinite(SAMPLES.accuracy(network))
    network[0].rule.data[0] = torch.nan
    assert np.isnan(SAMPLES.accuracy(network))


@pytest.mark.slow
def test_a_trained_random_basis_is_freed_without_the_garbage_collector():
    random = np.random.default_rng(0)
    gc.disable()
    try:
        network = build(SIZES, "random_basis", 7, random)
        basis = weakref.ref(network[0].weight_basis.untyped_storage())
        train_network(network, SAMPLES.objective(3, random, 4), 2, constant(0.01))
        SAMPLES.accuracy(network)
        assert basis() is not None
        del network
        assert basis() is None
    finally:
        gc.enable()
