from dataclasses import replace
from math import ceil

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from neuropriors.replication.core.runs import Shard, generator
from neuropriors.replication.experiments.feedforward.counts import with_condition
from neuropriors.replication.experiments.feedforward.what_where import measure
from neuropriors.replication.experiments.feedforward.what_where.data import make
from neuropriors.replication.experiments.feedforward.what_where.train import Condition, train
from neuropriors.replication.experiments.shared import what_where_task as task
from neuropriors.replication.training import perceptron

SEEDS = st.integers(0, 2**32 - 1)


@pytest.fixture(scope="module")
def smoke(settings_of):
    smoke = settings_of("what-where", "smoke")
    return smoke, make(smoke.data)


@pytest.fixture(scope="module")
def trained(settings_of, smoke):
    """The recipe in full, on the smoke preset's distributions."""
    paper, data = settings_of("what-where", "paper"), smoke[1]
    runs = train(paper.groups()["minibatch"], data, Shard("minibatch", range(2)))
    return runs, measure.minibatch(paper.measure, data, runs)


@given(SEEDS, st.integers(1, 130), st.integers(1, 4))
def test_an_epoch_shows_each_stimulus_as_often_as_it_counts(seed, size, epochs):
    counts = (task.correlated(5) * task.corner(3)).ravel()
    steps = epochs * ceil(counts.sum() / size)
    batches, _ = Condition({}, counts, steps, size, True).batches(np.random.default_rng(seed))
    assert batches.shape == (steps, min(size, counts.sum()))
    orders = batches.reshape(epochs, -1)
    assert (orders[:, counts.sum() :] == perceptron.EMPTY).all()
    for order in orders[:, : counts.sum()]:
        np.testing.assert_array_equal(np.bincount(order, minlength=81), counts)
    assert len(np.unique(orders, axis=0)) == epochs


def test_the_largest_counts_train_no_longer_than_a_thousand_stimuli(smoke, monkeypatch):
    drawn = []

    def fit(parameters, problem, batches):
        drawn.extend(own.stimuli for own in batches)
        return np.zeros(len(drawn), bool)

    monkeypatch.setattr(perceptron, "compiled_fit", fit)
    data = with_condition(smoke[1], counts=np.full(81, 1234))
    train(smoke[0].groups()["minibatch"], data, Shard("minibatch", range(1)))
    epochs = smoke[0].minibatch.epochs
    assert drawn[0].shape == (epochs * 11, 8)  # the 81 stimuli of the full grid
    assert drawn[-1].shape == (epochs * 125, 8)
    assert len(np.unique(drawn[-1])) == 81


@pytest.mark.slow
@pytest.mark.parametrize("device", ["cpu", "cpu:0", "cuda"])
def test_a_run_matches_a_loop_over_torchs_own_layers_and_adam(smoke, device):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    recipe, data = smoke[0].groups()["minibatch"], smoke[1]
    runs = train(recipe, data, Shard("minibatch", range(2), device))
    (run,) = (run for run in runs if (run.condition, run.seed) == ("correlated-5", 1))

    first, second = nn.Linear(81, 25), nn.Linear(25, 2)
    parameters = [first.weight, first.bias, second.weight, second.bias]
    start = perceptron.initial(generator(run.condition, 1), 81, 25, 2)
    for parameter, values in zip(parameters, start.values(), strict=True):
        parameter.data = torch.tensor(values).float()
    optimiser = torch.optim.Adam(parameters, 0.01)
    images, sources = torch.tensor(task.images()).float(), torch.tensor(task.sources()).float()
    rng, rows = (
        generator("correlated-5/batches", 1),
        np.arange(81).repeat(task.correlated(5).ravel()),
    )
    for _ in range(recipe.epochs):
        for batch in torch.tensor(rng.permutation(rows)).split(8):
            hidden = first(images[batch]).relu()
            error = (second(hidden) - sources[batch]).square().mean(0).sum()
            energy = sum(part.square().mean() for part in (hidden, first.weight, second.weight))
            optimiser.zero_grad()
            (error + 0.5 * energy).backward()
            optimiser.step()
    for name, parameter in zip(start, parameters, strict=True):
        np.testing.assert_allclose(run.arrays[name], parameter.detach(), atol=2e-4)


@pytest.mark.slow
@pytest.mark.parametrize("device", ["cpu", "cpu:0"])
def test_a_diverged_run_is_kept_as_failed_and_unsolved(smoke, device):
    settings, data = smoke
    wild = settings.groups()["minibatch"].model_copy(update={"lr": 1e30, "epochs": 1})
    runs = train(wild, data, Shard("minibatch", range(1), device))
    with np.errstate(all="ignore"):
        scores = measure.minibatch(settings.measure, data, runs)["minibatch_scores"]
    assert scores.failed.all() and not scores.solved.any()


@pytest.mark.slow
def test_the_recipe_gives_the_energy_terms_of_the_authors_networks(trained):
    scores, terms = trained[1]["minibatch_scores"], trained[1]["energy_terms"]
    assert scores.solved.all()
    np.testing.assert_allclose(
        scores.eval("input_weights + activity + readout"), scores.energy, 1e-5
    )
    removed = terms.query("condition == 'diagonal-17'")
    np.testing.assert_allclose(removed["mean"], [0.081, 0.169, 0.247], rtol=0.05)


@pytest.mark.slow
def test_one_misnamed_stimulus_leaves_the_task_unsolved_unless_it_was_left_out(smoke, trained):
    run = next(run for run in trained[0] if run.condition == "diagonal-17")
    for stimulus, solved in [(0, True), (1, False)]:
        activity = run.arrays["activity"].copy()
        activity[stimulus] = 0
        silenced = replace(run, arrays=run.arrays | {"activity": activity})
        assert measure.names_every_stimulus(smoke[0].measure, silenced, task.sources()) == solved


@pytest.mark.slow
def test_the_recipe_is_varied_over_grids_batches_and_costs(smoke):
    settings, data = smoke
    groups = "recipes", "minibatch-recipes"
    runs = [run for g in groups for run in train(settings.groups()[g], data, Shard(g, range(1)))]
    table = measure.recipes(settings.measure, data, runs)["minibatch_recipes"]
    assert len(table) == table.groupby(["grid", "batch", "energy_cost"]).ngroups == 8
    # A network that may err never has more loss than one that fits exactly.
    assert (table.modular_loss / (table.energy_cost * table.modular_energy)).between(0.99, 1).all()
