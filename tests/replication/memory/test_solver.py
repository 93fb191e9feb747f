from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import rosen, rosen_der

from neuropriors.replication.experiments.memory import Solver, tasks
from neuropriors.replication.experiments.memory.network import negativity, reduce
from neuropriors.replication.experiments.memory.object_tracking import task as objects
from neuropriors.replication.experiments.memory.solver import Lagrangian, minimise, solutions
from neuropriors.replication.experiments.memory.tasks import Trials
from neuropriors.replication.experiments.memory.terms import (
    Exact,
    Problem,
    Ridge,
    Softmax,
    recurrence,
)
from neuropriors.replication.experiments.shared import item_codes
from neuropriors.theory.energy import optimum

WITHOUT = "without replacement"
TASKS = {
    "sequence": tasks.sequence_task(item_codes.circle(4), WITHOUT),
    "cued": tasks.cued_task(WITHOUT, biases=True),
    "cued, no biases": tasks.cued_task(WITHOUT, biases=False),
    "image": tasks.image_task(),
}
GRID = np.array(list(product(range(5), repeat=2)), dtype=float)
DESIGNS = {
    "full grid": GRID,
    "corner cut": GRID[GRID.sum(axis=1) >= 3],
    "half factorial": np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]], dtype=float),
    "skewed": np.random.default_rng(0).exponential(size=(15, 3)),
}


def rng(seed=0):
    return np.random.default_rng(seed)


def solve(trials, readout, weight_cost, neurons, rounds, random):
    settings = Solver(neurons=neurons, rounds=rounds, weight_cost=weight_cost)
    return list(solutions(settings, trials, readout, random))[-1]


def static(sources):
    steps, count = sources[:, None], len(sources)
    return Trials(steps, np.zeros((count, 1), dtype=int), steps, np.full((count, 1), 1 / count))


@pytest.mark.parametrize("design", DESIGNS)
def test_a_static_task_reaches_the_certified_optimum(design):
    best = optimum(DESIGNS[design], weight_cost=0.1)
    solution = solve(static(DESIGNS[design]), Exact(), 0.1, 16, 10, rng())
    assert solution.energy == pytest.approx(best.energy, rel=1e-4)
    assert max(solution.fit_error, solution.negativity) < 1e-4


@pytest.mark.slow
def test_the_authors_own_loss_on_the_correlated_cued_task_is_matched():
    """Their loss, written out: 20 trials, least-squares cue matrices and a ridge readout."""
    trials = tasks.cued_task("correlated", biases=False)
    activity = solve(trials, Exact(), 0.25 / (25 * 60), 30, 10, rng()).network.activity(trials)
    pairs, shares = tasks.shown_pairs(4, "correlated")
    shown = np.repeat(np.arange(16), np.rint(20 * shares).astype(int))
    delay, top, bottom = activity[shown, 0], activity[shown, 1], activity[16 + shown, 1]
    states = np.vstack([delay, top, bottom])
    wanted = np.vstack([np.zeros((20, 2)), *item_codes.circle(4)[pairs[shown].T]])
    cues = np.linalg.lstsq(delay, np.hstack([top, bottom]), rcond=1e-3)[0]
    centred = states - states.mean(axis=0)
    readout = np.linalg.solve(centred.T @ centred + 1e-4 * np.eye(len(cues)), centred.T @ wanted)
    loss = (
        200 * max(np.linalg.norm(centred @ readout - wanted) - 0.01, 0)
        + 25 * (states**2).sum()
        + 0.25 * ((cues**2).sum() + (readout**2).sum())
        + 2e4 * np.maximum(-states, 0).mean()
    )
    assert np.abs(delay @ cues - np.hstack([top, bottom])).max() < 1e-4
    assert loss == pytest.approx(75.29, rel=1e-3)


def test_the_reported_numbers_are_those_of_the_recurrence_written_out():
    trials = TASKS["sequence"]
    solution = solve(trials, Exact(), 1e-3, 32, 8, rng())
    net, state, states = solution.network, 0 * solution.network.biases, []
    for inputs in trials.inputs.swapaxes(0, 1):
        state = state @ net.recurrent[0] + inputs @ net.input_weights + net.biases[0]
        states.append(state)
    states = np.stack(states, axis=1)
    weights = sum((w**2).sum() for w in (net.input_weights, net.recurrent, net.readout))
    assert solution.energy == pytest.approx((states**2).sum(axis=2).mean() + 1e-3 * weights)
    assert np.abs(states @ net.readout + net.readout_bias - trials.targets).max() < 1e-3
    assert states.min() > -1e-3 * states.max()


def test_too_few_neurons_show_as_a_miss():
    solution = solve(TASKS["sequence"], Exact(), 1e-3, 3, 3, rng())
    assert solution.fit_error > 0.1


def test_a_ridge_readout_ends_at_its_limit():
    trials = static(DESIGNS["corner cut"])
    solution = solve(trials, Ridge(1e-4, 1e-3), 1e-6, 8, 10, rng())
    errors = solution.network.outputs(solution.network.activity(trials)) - trials.targets
    assert np.sqrt((errors**2).sum(axis=2).mean()) == pytest.approx(1e-3, rel=1e-3)


def test_a_softmax_readout_matches_the_closed_form_for_a_symmetric_choice():
    """One neuron a choice, of height h, and a margin m: h^2 + cost (2 h^2 + 2 (m / h)^2)."""
    margin, cost = np.log(2 / np.expm1(0.05)), 0.5
    solution = solve(static(np.eye(3)), Softmax(3, 0.05), cost, 8, 10, rng())
    assert solution.energy == pytest.approx(2 * margin * np.sqrt(2 * cost * (1 + 2 * cost)), 1e-3)


@pytest.mark.parametrize("task", TASKS)
def test_the_least_weights_produce_any_code_at_the_stated_cost(task):
    trials = TASKS[task]
    states, dynamics = reduce(trials)
    code = rng(2).normal(size=(states.features.shape[1], 70))
    problem = Problem(states, dynamics, weight_cost=1.0, penalty=1e10)
    term = recurrence(problem, code, np.zeros((len(dynamics.after), 70)))
    rebuilt = problem.network(code, term.multiplier, np.zeros((70, 1)))
    found = rebuilt.activity(trials)
    wanted = states.features @ code
    distances = np.linalg.norm(found.reshape(-1, 1, 70) - wanted, axis=2)
    assert distances.min(axis=0).max() < 1e-4
    assert distances.min(axis=1).max() < 1e-4
    assert rebuilt.energy(trials, found, 1.0) == pytest.approx((code**2).sum() + term.value)


@pytest.mark.parametrize(
    ("task", "features"), [("sequence", 5 * 2 + 5), ("cued", 3 * 12), ("image", 12 * 3 + 10)]
)
def test_the_basis_has_a_feature_for_each_item_at_each_age_and_for_each_step(task, features):
    assert reduce(TASKS[task])[0].features.shape[1] == features


@pytest.mark.parametrize("readout", [Exact(), Ridge(1e-2, 1e-3), Softmax(4, 0.01)])
@given(seed=st.integers(0, 1000))
def test_the_gradient_matches_finite_differences(readout, seed):
    trials, random = TASKS["image"], rng(seed)
    if isinstance(readout, Softmax):
        trials = replace(trials, targets=np.repeat(trials.targets[:, [8]], 10, axis=1))
    states, dynamics = reduce(trials)
    multipliers = [random.random((len(rows), 20)) for rows in (states.shares, dynamics.after)]
    lagrangian = Lagrangian(Problem(states, dynamics, 0.1, 3), readout, [*multipliers, np.ones(())])
    rows = states.features.shape[1] + 8 * isinstance(readout, Softmax)
    x, direction = random.normal(size=(2, rows * 20))
    ahead, behind = (lagrangian(0.1 * x + step * direction)[0] for step in (1e-7, -1e-7))
    assert lagrangian(0.1 * x)[1] @ direction == pytest.approx((ahead - behind) / 2e-7, rel=1e-4)


@pytest.mark.slow
def test_a_tracker_that_knows_single_moves_follows_long_walks():
    shares = objects.room_probabilities(0.8)
    solution = solve(objects.single_moves(shares), Softmax(9, 0.01), 1.0, 32, 2, rng())
    walks = objects.random_walks(shares, 20, 15, rng())
    logits = solution.network.outputs(solution.network.activity(walks))
    assert (logits.reshape(-1, 9).argmax(axis=1) == walks.targets.reshape(-1, 9).argmax(1)).all()


def test_negativity_cannot_be_hidden_by_shrinking_the_activity():
    assert negativity(np.array([-0.5, 4.0])) == 0.5
    assert negativity(1e-6 * np.array([-0.5, 4.0])) == pytest.approx(0.125)


def test_lbfgs_finds_rosenbrock_s_minimum():
    found = minimise(lambda x: (rosen(x), rosen_der(x)), np.zeros(6), 500)
    assert found == pytest.approx(np.ones(6), abs=1e-5)
