import numpy as np
import pytest

from neuropriors.replication.core.runs import Run, Shard
from neuropriors.replication.experiments.gem.crossing.measure import modularity, shuffled
from neuropriors.replication.experiments.gem.crossing.train import train, train_pairs
from neuropriors.replication.experiments.shared import what_where_task as task


@pytest.fixture(scope="module")
def settings(settings_of):
    return settings_of("crossing", "smoke")


@pytest.fixture(scope="module")
def runs(settings):
    return [*train(settings.train, Shard("encodings", range(1)))]


def test_error_and_energy_are_those_of_the_generated_synapses(runs):
    assert len(runs) == 8
    for run in runs:
        w_in, b_in, w_out, b_out = (run.arrays[n] for n in ("w_in", "b_in", "w_out", "b_out"))
        hidden = np.maximum(task.images() @ w_in.T + b_in, 0)
        error = ((hidden @ w_out.T + b_out - task.sources()) ** 2).sum(axis=1).mean()
        energy = sum((part**2).mean() for part in (w_in, hidden, w_out))
        found = [run.arrays["error"], run.arrays["energy"]]
        assert found == pytest.approx([error, energy], rel=1e-3)


def test_with_no_cost_a_pair_is_one_network_twice(settings):
    free = settings.train.model_copy(update={"energy_cost": 1e-30, "first_energy_cost": 1e-30})
    first, second = train_pairs("gem", 4, free, Shard("", range(1)))
    assert first.arrays["w_in"] == pytest.approx(second.arrays["w_in"], abs=1e-4)


@pytest.mark.slow
def test_a_pair_has_its_own_random_basis_whatever_shares_its_shard(settings):
    together = train_pairs("random_basis", 20, settings.train, Shard("", range(2)))
    alone = train_pairs("random_basis", 20, settings.train, Shard("", range(1, 2)))
    for one, other in zip(together[1::2], alone, strict=True):
        assert one.arrays["w_in"] == pytest.approx(other.arrays["w_in"], abs=1e-4)


@pytest.mark.slow
def test_the_cost_lowers_the_energy_of_the_run_that_pays_it(settings):
    longer = settings.train.model_copy(update={"steps": 300})
    pair = train_pairs("direct", 0, longer, Shard("", range(1)))
    table = modularity(settings.measure, pair)["scores"].set_index("constrained")
    assert table.solved.all() and table.energy[True] < 0.9 * table.energy[False]


def test_perfect_tuning_needs_no_modular_wiring(settings):
    # A neuron for each sign of each source. Every pixel carries both, so all pixels wire to both.
    activity = np.maximum(np.hstack([task.sources(), -task.sources()]), 0)
    arrays = {
        "activity": activity,
        "w_in": activity.T @ task.images(),
        "w_out": np.hstack([np.eye(2), -np.eye(2)]),
    } | dict.fromkeys(["parameters", "error", "energy"], np.array(0))
    runs = [Run("direct-free", 0, arrays), Run("direct-free", 1, arrays, failed=True)]
    built, lost = modularity(settings.measure, runs)["scores"].itertuples()
    assert built.cinfom == pytest.approx(1) and built.q < 0.5
    assert np.isnan(lost.q) and not lost.solved


def test_shuffling_leaves_each_hidden_neuron_its_own_weights():
    rng = np.random.default_rng(0)
    incoming, outgoing = rng.normal(size=(81, 25)), rng.normal(size=(25, 2))
    new_in, new_out = shuffled(incoming, outgoing, rng)
    assert np.array_equal(np.sort(new_in, axis=0), np.sort(incoming, axis=0))
    assert np.array_equal(np.sort(new_out, axis=1), np.sort(outgoing, axis=1))
    assert not np.array_equal(new_in, incoming) and not np.array_equal(new_out, outgoing)
