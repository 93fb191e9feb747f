import subprocess
import sys

import numpy as np
import pytest
import torch
from hypothesis import example, given
from hypothesis import strategies as st

from neuropriors.replication.training import recurrence
from neuropriors.replication.training.ensemble import fit, stack
from neuropriors.replication.training.schedules import constant

COSTS = recurrence.Costs(5, 0.5, 10, {"w_in": 0.01, "w_rec": 0.02, "w_out": 0.03})


def problem(runs=2, sequences=6, steps=9, inputs=3, neurons=7, outputs=2):
    rng = np.random.default_rng(0)
    layout = recurrence.shapes(inputs, neurons, outputs)
    networks = [
        {name: rng.normal(0, 0.7 / np.sqrt(neurons), shape) for name, shape in layout.items()}
        for _ in range(runs)
    ]
    x, y = (rng.normal(size=(runs, sequences, steps, n)).astype("f4") for n in (inputs, outputs))
    return stack(networks), torch.tensor(x), torch.tensor(y)


def batches(size, runs=2, sequences=6):
    return lambda step: np.random.default_rng(step).integers(sequences, size=(runs, size))


def assert_close(actual, expected, tolerance=2e-5):
    expected = np.asarray(expected)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * np.abs(expected).max())


def test_the_definition_is_pytorchs_relu_rnn():
    parameters, x, _ = problem(runs=1)
    reference = torch.nn.RNN(3, 7, nonlinearity="relu", batch_first=True).requires_grad_(False)
    reference.weight_ih_l0[:], reference.weight_hh_l0[:] = (
        parameters["w_in"][0].T,
        parameters["w_rec"][0].T,
    )
    reference.bias_ih_l0[:], reference.bias_hh_l0[:] = parameters["b_rec"][0, 0], 0
    assert_close(recurrence.states(parameters, x, relu=True)[0], reference(x[0])[0])


def test_the_loss_of_a_leaky_unit_is_known_in_closed_form():
    values = {"w_in": -1, "w_rec": 0.5, "b_rec": 0, "w_out": 2, "b_out": 1}
    parameters = stack([{name: np.full((1, 1), value) for name, value in values.items()}])
    pulse = torch.tensor([1.0, 0.0]).reshape(1, 1, 2, 1)
    # The states are -1 and -1/2, and the outputs -1 and 0.
    expected = 5 * 0.5 + (0.5 + 10) * 0.625 + 0.01 + 0.02 * 0.25 + 0.03 * 4
    assert recurrence.loss(parameters, pulse, 0 * pulse, False, COSTS) == pytest.approx(expected)


@pytest.mark.slow
@pytest.mark.parametrize("relu", [False, True])
@given(
    size=st.integers(1, 37),
    steps=st.integers(1, 12),
    inputs=st.integers(1, 5),
    neurons=st.integers(1, 70),
    outputs=st.integers(1, 5),
)
@example(size=1, steps=200, inputs=2, neurons=16, outputs=2)
@example(size=128, steps=20, inputs=4, neurons=64, outputs=2)
def test_the_scans_loss_and_gradient_match_autograd(relu, size, steps, inputs, neurons, outputs):
    parameters, x, y = problem(steps=steps, inputs=inputs, neurons=neurons, outputs=outputs)
    exact = {name: tensor.double() for name, tensor in parameters.items()}
    task = batches(size), relu, COSTS
    losses, slopes = recurrence.compiled_gradient(x, y, *task)(parameters, 0)
    true_losses, true_slopes = recurrence.plain_gradient(x.double(), y.double(), *task)(exact, 0)
    assert_close(losses, true_losses)
    for name in parameters:
        assert_close(slopes[name], true_slopes[name], 1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("relu", [False, True])
@given(*(st.integers(1, most) for most in (35, 40, 5, 20, 5)))
@example(33, 200, 2, 16, 2)
def test_the_scan_of_single_sequences_matches_autograd(relu, runs, steps, inputs, neurons, outputs):
    parameters, x, y = problem(runs, 1, steps, inputs, neurons, outputs)
    exact = {name: tensor.double() for name, tensor in parameters.items()}
    task = batches(1, runs, sequences=1), relu, COSTS
    losses, ours = recurrence.gradient(x, y, *task)(parameters, 0)
    true_losses, true = recurrence.plain_gradient(x.double(), y.double(), *task)(exact, 0)
    assert_close(losses, true_losses, 1e-4)
    for name in parameters:
        assert_close(ours[name], true[name], 2e-4)


@pytest.mark.slow
@pytest.mark.parametrize("cause", ["b_rec", "w_in", "w_rec"])
def test_silent_neurons_are_left_out_until_they_fire_again(cause):
    parameters, x, y = problem(neurons=20)
    compiled, plain = (
        path(x, y, batches(11), True, COSTS)
        for path in (recurrence.compiled_gradient, recurrence.plain_gradient)
    )
    parameters["b_rec"][..., 3:9] = -100
    for step in range(4):
        if step == 2:
            parameters[cause][..., 4] = 1 if cause == "b_rec" else 200
            parameters["w_rec"][:, 4] = 0
            # Only neuron 4 can wake this one.
            parameters["w_rec"][:, 4, 7] = 500
            parameters["w_rec"][:, 7] = 0
        (losses, ours), (true_losses, true) = compiled(parameters, step), plain(parameters, step)
        assert true["b_rec"][..., [4, 7]].bool().all() == (step >= 2)
        assert_close(losses, true_losses)
        for name in parameters:
            assert_close(ours[name], true[name], 1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("relu", [False, True])
def test_a_hundred_steps_agree_with_pytorchs_adam_on_one_network_at_a_time(relu):
    ours, x, y = problem()
    gradient = recurrence.gradient(x, y, batches(5), relu, COSTS)
    fit(ours, gradient, steps=100, rate=constant(0.002), clip_norm=2)
    for run in range(2):
        alone = {name: tensor[[run]].requires_grad_() for name, tensor in problem()[0].items()}
        optimiser = torch.optim.Adam(alone.values(), lr=0.002)
        for step in range(100):
            batch = batches(5)(step)[run]
            optimiser.zero_grad()
            recurrence.loss(alone, x[run, batch][None], y[run, batch][None], relu, COSTS).backward()
            torch.nn.utils.clip_grad_norm_(alone.values(), 2)
            optimiser.step()
        for name, tensor in alone.items():
            assert_close(ours[name][run], tensor.detach()[0], 1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("relu", [False, True])
@pytest.mark.parametrize("sequences", [1, 6])
def test_a_diverging_network_fails_and_leaves_its_neighbour_alone(relu, sequences):
    results = []
    for gain in (0.5, 3):
        parameters, x, y = problem(sequences=sequences, steps=200)
        parameters["w_rec"][0] = gain * torch.eye(7)
        gradient = recurrence.gradient(x, y, batches(2), relu, COSTS)
        failed = fit(parameters, gradient, steps=5, rate=constant(0.001), clip_norm=2)
        assert failed.tolist() == [gain > 1, False]
        results.append(parameters["w_rec"][1])
    assert torch.equal(*results)


def test_the_scan_refuses_what_would_take_it_out_of_bounds():
    parameters, x, y = problem()
    for inputs, chosen in [(x[..., :2], batches(3)), (x, batches(30, sequences=9))]:
        with pytest.raises(AssertionError):
            recurrence.gradient(inputs, y, chosen, True, COSTS)(parameters, 0)


@pytest.mark.slow
def test_a_later_process_loads_the_scan_from_the_cache():
    parameters, x, y = problem()
    recurrence.gradient(x, y, batches(1), True, COSTS)(parameters, 0)
    script = """
import numpy as np
from neuropriors.replication.training.batch_scan import BatchScan, all_runs as scan
x, w, costs = np.ones((1, 1, 1, 1), "f4"), np.ones((1, 4, 2), "f4"), np.zeros((1, 4, 2), "f4")
w[0, 1] = w[0, 2, 1] = 0
by_unit = np.float32([[0, -np.inf], [0, 1], [0, 0]])
losses = BatchScan(x, x, by_unit)(w, costs, np.zeros((1, 1), int), w.copy())
print(losses[0], len(scan.stats.cache_hits), len(scan.stats.cache_misses))
"""
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"4.0", b"1", b"0"]
