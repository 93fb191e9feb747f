from dataclasses import replace

import numpy as np
import pytest
from pydantic import ValidationError
from scipy.linalg import orth

from neuropriors.replication.core.runs import Shard
from neuropriors.replication.experiments.memory import Solver
from neuropriors.replication.experiments.memory.measures import conditional_modularity, network_of
from neuropriors.replication.experiments.memory.reward_location import Train, measure, task
from neuropriors.replication.experiments.memory.reward_location.train import train
from neuropriors.replication.experiments.memory.solver import solutions
from neuropriors.replication.experiments.memory.tasks import one_hot, reported
from neuropriors.replication.experiments.memory.terms import Exact
from neuropriors.theory.energy import optimum


@pytest.fixture(scope="module")
def settings(settings_of):
    return settings_of("reward-location", "paper")


@pytest.fixture(scope="module")
def runs(settings):
    """A network for scattered rewards, and one for fixed."""
    ends = settings.train.model_copy(update={"fixed_shares": (0.0, 1.0)})
    return list(train(ends, Shard("all", range(1))))


def random_walks(share, count, steps):
    random = np.random.default_rng(0)
    rooms = random.choice(9, count, p=task.room_probabilities(share))
    return task.walks(rooms, random.integers(4, size=(count, steps - 1)), np.ones((9, 9)))


def test_walking_north_wraps_and_moves_the_reward_south():
    walk = task.walks(np.array([task.CENTRE]), np.zeros((1, 3), dtype=int), np.ones((9, 9)))
    assert reported(walk.targets)[0].tolist() == [[0, 4], [1, 3], [2, 5], [0, 4]]
    assert np.argwhere(walk.inputs).tolist() == [[0, 0, 4]]


@pytest.mark.parametrize(("share", "states"), [(0, 81), (0.75, 81), (1, 18)])
def test_states_are_weighted_as_random_walks_visit_them(share, states):
    probabilities = task.state_probabilities(share, 25)
    visited = reported(random_walks(share, 4000, 25).targets).reshape(-1, 2)
    assert np.count_nonzero(probabilities) == states
    assert np.bincount(visited @ [9, 1]) / len(visited) == pytest.approx(
        probabilities.ravel(), abs=4e-3
    )
    walks = task.covering_walks(probabilities)
    index = reported(walks.targets) @ [9, 1]
    assert np.bincount(index.ravel(), walks.weights.ravel()) == pytest.approx(probabilities.ravel())
    assert len(set(zip(index[:, :-1].flat, walks.actions[:, 1:].flat, strict=True))) == 4 * states


@pytest.mark.slow
def test_the_networks_solve_long_walks_at_the_energy_that_they_report(runs):
    for run, share in zip(runs, (0, 1), strict=True):
        network, walks = network_of(run), random_walks(share, 500, 25)
        activity = network.activity(walks)
        assert np.abs(network.outputs(activity) - walks.targets).max() < 1e-3
        assert activity.min() > -1e-3
        matrices = network.input_weights, network.recurrent[:4], network.readout
        theirs = 0.1 * (activity**2).sum(axis=2).mean() + 0.01 * sum((m**2).sum() for m in matrices)
        assert theirs == pytest.approx(0.1 * run.arrays["energy"], rel=2e-3)


@pytest.mark.slow
@pytest.mark.parametrize(("index", "rounds"), [(0, 3), (1, 10)])
def test_neurons_that_may_be_any_function_of_the_state_save_no_energy(runs, index, rounds):
    walks = task.covering_walks(measure.probabilities_of(runs[index]))
    free = replace(walks, features=np.eye(81)[reported(walks.targets) @ [9, 1]])
    solver = Solver(neurons=40, rounds=rounds, weight_cost=0.1)
    *_, found = solutions(solver, free, Exact(), np.random.default_rng(0))
    assert found.energy == pytest.approx(runs[index].arrays["energy"], rel=1e-4)


@pytest.mark.slow
def test_fixed_rewards_give_the_neurons_of_the_certified_static_optimum(settings, runs):
    """One for each position, one for each displacement, and nine that are evenly mixed."""
    states, activity = measure.activity_by_state(runs[1])
    centred = one_hot(states) - one_hot(states).mean(axis=0)
    sources = centred @ orth(centred.T)

    def fields(activity):
        active = conditional_modularity(activity, states, np.ones(18), measure.SOURCES).active
        return {tuple(np.flatnonzero(n > (n.max() + n.min()) / 2)) for n in activity.T[active]}

    assert fields(activity) == fields(sources @ optimum(sources).encoder.T)
    assert len(fields(activity)) == 27
    table = measure.networks(settings.measure, runs)["runs"]
    assert table.solved.all()
    assert table.conditional_score.tolist() == pytest.approx([1, 18 / 27], abs=0.06)


def test_a_position_neuron_keeps_its_map_and_a_displacement_neuron_follows_the_reward():
    states = np.argwhere(np.ones((9, 9)))
    maps = measure.room_maps(states, one_hot(states)[:, [5, 9]]).query("activity == 1")
    fields = set(maps[["neuron", "room", "position"]].itertuples(index=False, name=None))
    assert fields == {(0, 0, 5), (0, 4, 5), (1, 0, 0), (1, 4, 4)}


@pytest.mark.slow
def test_a_diverged_run_is_kept_and_has_no_score(settings, runs):
    table = measure.networks(settings.measure, [replace(runs[0], failed=True), runs[1]])["runs"]
    assert table.solved.tolist() == [False, True]
    assert table.loc[0, ["paper_score", "conditional_score"]].isna().all()


def test_each_block_of_the_fixed_range_is_three_items_without_replacement():
    even = (task.state_probabilities(1, 25) > 0) / 18
    assert measure.exact_verdict(even, 0.1) == pytest.approx(
        {"blocks": 3, "verdict": "mixed", "ratio": 4}
    )
    assert measure.exact_verdict(task.state_probabilities(0.99, 25), 0.1)["verdict"] == "modular"


@pytest.mark.parametrize("shares", [[], [1], [0, 0.5], [1, 2]])
def test_shares_that_the_claims_cannot_compare_are_refused(settings, shares):
    with pytest.raises(ValidationError, match="fixed_shares"):
        Train.model_validate(settings.train.model_dump() | {"fixed_shares": shares})
