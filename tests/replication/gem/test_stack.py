"""The stacked networks against the plain model that `encode` makes."""

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from neuropriors.nn.gem import count_parameters, to_dense
from neuropriors.replication.gem.architecture import Architecture, build
from neuropriors.replication.gem.stack import Stack
from neuropriors.replication.gem.training import (
    accuracy,
    classification,
    minibatches,
    train_stack,
    train_with_snapshots,
)
from neuropriors.replication.training.schedules import constant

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
IMAGES = np.random.default_rng(0).integers(256, size=(50, 16), dtype=np.uint8)
LABELS = np.random.default_rng(1).integers(3, size=50)
INPUTS = torch.tensor(IMAGES) / 255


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
def test_a_run_in_a_stack_ends_where_the_plain_loop_ends(architecture):
    randoms = generators(3, 4, 5)
    networks = Stack.initial(architecture, randoms)
    objective = classification(IMAGES, LABELS, randoms, batch=8)
    failed = train_stack(networks, objective, steps=15, rate=constant(0.01))

    model = trained_alone(architecture, seed=4, steps=15)
    assert not failed.any()
    assert networks.parameter_count == count_parameters(model)
    for name, tensor in networks.tensors.items():
        assert_close(tensor[1], model.state_dict()[name], atol=2e-4, rtol=0)
    expected = model(INPUTS)
    for outputs in networks.outputs, networks.dense().outputs, lambda x: networks.activities(x)[-1]:
        assert_close(outputs(INPUTS)[1], expected, atol=1e-3, rtol=0)
    assert_close(networks.weight(0)[1].T, to_dense(model)[0].weight, atol=1e-3, rtol=0)
    assert accuracy(networks, IMAGES, LABELS)[1] == (expected.argmax(1).numpy() == LABELS).mean()


def test_snapshots_hold_the_networks_after_those_steps():
    architecture, randoms = Architecture(SIZES, "sgem", 5, width=0.8), generators(3, 4)
    networks = Stack.initial(architecture, randoms)
    objective = classification(IMAGES, LABELS, randoms, batch=8)
    histories, _ = train_with_snapshots(networks, objective, after={5, 0, 2}, rate=constant(0.01))

    history = Stack(architecture, {name: torch.tensor(a) for name, a in histories[1].items()})
    expected = [trained_alone(architecture, 4, steps)(INPUTS) for steps in (0, 2, 5)]
    assert_close(history.outputs(INPUTS), torch.stack(expected), atol=1e-4, rtol=0)


def test_stored_networks_give_the_same_outputs():
    networks = Stack.initial(Architecture(SIZES, "sgem", 5), generators(0, 1))
    stored = Stack.from_arrays(networks.architecture, networks.arrays())
    assert torch.equal(stored.outputs(INPUTS), networks.outputs(INPUTS))


def test_a_pass_of_minibatches_repeats_no_sample():
    batches = minibatches(generators(0, 1), samples=10, size=3)
    first, second = torch.cat([next(batches) for _ in range(3)], dim=1).tolist()
    assert len(set(first)) == len(set(second)) == 9
    assert first != second


def test_a_diverged_run_has_no_accuracy():
    networks = Stack.initial(Architecture(SIZES, "gem", 3), generators(0, 1))
    networks.tensors["0.rule"][0] = torch.nan
    assert np.isnan(accuracy(networks, IMAGES, LABELS)).tolist() == [True, False]
