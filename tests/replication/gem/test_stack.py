"""The stacked networks against the plain model that `encode` makes."""

import gc
import weakref

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from neuropriors.nn.gem import count_parameters, to_dense
from neuropriors.replication.training.adam import BETA1
from neuropriors.replication.training.ensemble import autograd
from neuropriors.replication.training.gem.architecture import Architecture, build
from neuropriors.replication.training.gem.compiled import CompiledRun, as_matrices
from neuropriors.replication.training.gem.stack import Stack
from neuropriors.replication.training.gem.trainer import (
    Batches,
    Samples,
    minibatches,
    pixels,
    train_plainly,
    train_stack,
)
from neuropriors.replication.training.schedules import constant, cosine

SIZES = (16, 9, 4, 3)
ARCHITECTURES = [
    Architecture(SIZES, "direct"),
    Architecture(SIZES, "random_basis", 7),
    Architecture(SIZES, "gem", 3),
    Architecture((16, 3), "gem", 3, learn_readout=False, learn_biases=False),
    Architecture(SIZES, "gem", 3, "linear", shared_rule=False),
    Architecture(SIZES, "sgem", 5, width=0.8),
    Architecture(SIZES, "sgem", 5, "linear", learn_biases=False, width=0.8),
    Architecture((16, 3), "sgem", 5, "linear"),
    Architecture(
        (16, 6, 3), "sgem", 5, "sigmoid", learn_gaussians=False, grids=((2, 8), None, (1, 3))
    ),
]
# Layers of several vectors and a part of one.
WIDE = [
    Architecture((49, 81, 10), "direct", activation="sigmoid"),
    Architecture((70, 130, 850), "direct"),  # skips zeros, and multiplies in pieces
    Architecture((49, 36, 20), "random_basis", 18),
    Architecture((49, 81, 50), "gem", 35, "sigmoid"),
    Architecture((49, 51, 10), "sgem", 35, grids=(None, (3, 17), (1, 10))),
]
IMAGES = np.random.default_rng(0).integers(256, size=(50, 16), dtype=np.uint8)
LABELS = np.random.default_rng(1).integers(3, size=50)
INPUTS = pixels(IMAGES)
SAMPLES = Samples(INPUTS, torch.tensor(LABELS))


def generators(*seeds):
    return [np.random.default_rng(seed) for seed in seeds]


def trained_alone(architecture, seed, steps):
    (random,) = generators(seed)
    model = build(architecture, int(random.integers(2**63)))
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01)
    batches = minibatches([random], len(IMAGES), 8)
    for _ in range(steps):
        (chosen,) = next(batches)
        optimiser.zero_grad()
        logits = model(INPUTS[chosen])
        torch.nn.functional.cross_entropy(logits, torch.tensor(LABELS)[chosen]).backward()
        optimiser.step()
    return model


@pytest.mark.parametrize("architecture", ARCHITECTURES)
@pytest.mark.slow
def test_a_run_in_a_stack_ends_where_the_plain_loop_ends(architecture):
    randoms = generators(3, 4, 5)
    networks = Stack.initial(architecture, randoms)
    objective = SAMPLES.objective(3, randoms, batch=8)
    failed = train_stack(networks, objective, steps=15, rate=constant(0.01))

    model = trained_alone(architecture, seed=4, steps=15)
    assert not failed.any()
    assert networks.parameter_count == count_parameters(model)
    for name, tensor in networks.tensors.items():
        assert_close(tensor[1], model.state_dict()[name], atol=2e-4, rtol=0)
    expected = model(INPUTS)
    for outputs in networks.outputs, networks.dense().outputs:
        assert_close(outputs(INPUTS)[1], expected, atol=1e-3, rtol=0)
    assert_close(networks.weight(0)[1].T, to_dense(model)[0].weight, atol=1e-3, rtol=0)
    assert SAMPLES.accuracy(networks)[1] == (expected.argmax(1).numpy() == LABELS).mean()


@pytest.mark.parametrize("is_binary", [False, True])
@pytest.mark.parametrize("architecture", [*ARCHITECTURES, *WIDE])
@pytest.mark.slow
def test_a_compiled_step_has_the_plain_loss_and_gradient(architecture, is_binary):
    networks, random = Stack.initial(architecture, generators(0)), torch.Generator().manual_seed(0)
    inputs, targets = (torch.rand(30, architecture.sizes[at], generator=random) for at in (0, -1))
    inputs *= inputs > 0.5
    chosen = torch.randint(30, (1, 1, 19), generator=random)
    batches = Batches(inputs, targets if is_binary else targets.softmax(1), chosen, is_binary)
    gradient = autograd(lambda tensors, _: batches.losses(networks.with_tensors(tensors)))
    loss, expected = gradient({name: networks.tensors[name] for name in networks.learned}, 0)

    run = CompiledRun(networks, 0, batch=19)
    run.train(batches.of(0), np.array([0.01]))
    assert run.loss == pytest.approx(loss.item(), rel=1e-5)
    for name, block in run.layout.learned.items():
        (plain,) = as_matrices(name, expected[name].contiguous())
        found = block.of(run.mean) / (1 - BETA1)  # Adam's first mean is a share of the gradient
        assert_close(found, plain, rtol=0, atol=1e-4 * plain.abs().max().item())


@pytest.mark.slow
def test_the_gpu_path_takes_the_steps_that_a_compiled_run_takes_alone():
    def seen(train, *seeds):
        randoms, outputs = generators(*seeds), []
        networks = Stack.initial(Architecture(SIZES, "sgem", 5, width=0.8), randoms)
        objective = SAMPLES.objective(3, randoms, batch=8)

        def observe(networks, done):
            outputs.append(networks.outputs(INPUTS)[-1])
            return done == 9

        train(
            networks, objective, steps=20, rate=cosine(0.01, 20), observe=observe, after={2, 9, 12}
        )
        return torch.stack(outputs)

    alone = seen(train_stack, 4)
    assert len(alone) == 2
    assert_close(seen(train_stack, 3, 4), alone, atol=1e-5, rtol=0)
    assert_close(seen(train_plainly, 3, 4), alone, atol=1e-4, rtol=0)


@pytest.mark.slow
def test_a_diverged_run_fails_and_stops_and_spares_the_others():
    randoms = generators(0, 1)
    networks = Stack.initial(Architecture(SIZES, "gem", 3), randoms)
    networks.tensors["0.bias"][0, 0] = torch.nan
    before = networks.rule(0)
    objective = SAMPLES.objective(3, randoms, batch=8)
    assert train_stack(networks, objective, steps=3, rate=constant(0.01)).tolist() == [True, False]
    assert (networks.rule(0) == before).flatten(1).all(1).tolist() == [True, False]


def test_a_pass_of_minibatches_repeats_no_sample():
    batches = minibatches(generators(0, 1), samples=10, size=3)
    first, second = torch.cat([next(batches) for _ in range(3)], dim=1).tolist()
    assert len(set(first)) == len(set(second)) == 9
    assert first != second


def test_a_diverged_run_has_no_accuracy():
    networks = Stack.initial(Architecture(SIZES, "gem", 3), generators(0, 1))
    networks.tensors["0.rule"][0] = torch.nan
    assert np.isnan(SAMPLES.accuracy(networks)).tolist() == [True, False]


@pytest.mark.slow
def test_a_trained_random_basis_is_freed_without_the_garbage_collector():
    randoms = [np.random.default_rng(0)]
    objective = SAMPLES.objective(3, randoms, 4)
    gc.disable()
    try:
        networks = Stack.initial(Architecture(SIZES, "random_basis", 7), randoms)
        basis = weakref.ref(networks.tensors["0.weight_basis"].untyped_storage())
        train_stack(networks, objective, steps=2, rate=constant(0.01))
        assert basis() is not None
        del networks
        assert basis() is None
    finally:
        gc.enable()
