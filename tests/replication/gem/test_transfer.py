from copy import deepcopy

import numpy as np
import pytest
import torch
from sklearn.linear_model import LogisticRegression
from torch import nn
from torch.testing import assert_close

from neuropriors.errors import InputError
from neuropriors.replication.core.runs import Shard
from neuropriors.replication.experiments.gem.transfer import (
    ARMS,
    Data,
    Stopping,
    data,
    readouts,
    train,
)
from neuropriors.replication.experiments.gem.transfer.measure import measure, more_genes
from neuropriors.replication.experiments.gem.transfer.readouts import Task, train_until_stalled
from neuropriors.replication.training.gem.logistic import logistic_regression
from neuropriors.replication.training.gem.networks import build, tensors
from neuropriors.replication.training.gem.trainer import shuffled_batches

TRANSFERS = [arm for arm in ARMS if not arm.endswith("direct")]


@pytest.fixture(scope="module")
def arrays():
    """Two tasks, each of ten noisy patterns."""
    random, arrays = np.random.default_rng(0), {}
    for task in "digits", "shapes":
        patterns = random.integers(2, size=(10, 784))
        arrays[f"{task}_name"] = np.array(task)
        for split in "train", "validation", "test":
            labels = np.arange(200) % 10
            images = patterns[labels] * random.integers(256, size=(200, 784))
            arrays[f"{task}_{split}_images"] = images.astype(np.uint8)
            arrays[f"{task}_{split}_labels"] = labels
    return arrays


@pytest.fixture(scope="module")
def task(arrays):
    return Task.load("digits", arrays, "cpu")


@pytest.fixture(scope="module")
def settings(settings_of):
    return settings_of("transfer", "smoke").train


def rng(seed):
    return np.random.default_rng(seed)


@pytest.mark.parametrize("protocol", ["authors", "controlled"])
@pytest.mark.parametrize("arm", TRANSFERS)
@pytest.mark.slow
def test_frozen_weights_stay_frozen(arm, protocol, task, settings):
    group = "mlp-from-digits" if "mlp" in arm else "sgem-from-digits"
    transfer = train.Transfer(settings, Shard(group, range(1)), 0, task, task)
    source = transfer.trained(protocol == "authors" and "mlp" not in arm, 0.01).network
    source_before = deepcopy(tensors(source))
    network = transfer.arms(source)[arm]
    before = deepcopy(tensors(network))

    if protocol == "authors":
        moved = readouts.fit_with_adam(network, task, rng(1), 0.01, settings)
    else:
        moved = readouts.fit_to_convergence(network, task, settings.controlled)

    after = tensors(moved.network)
    changed = {name for name in before if not torch.equal(before[name], after[name])}
    if "evolution" in arm:
        assert after["3.weight"].shape == (10, settings.genes)
        assert changed == {"3.weight"} | ({"3.bias"} if protocol != "authors" else set())
    else:
        assert changed == {"2.weight", "2.bias"}
    assert torch.equal(moved.network[0].weight, source[0].weight) == ("untrained" not in arm)
    assert_close(tensors(source), source_before, atol=0, rtol=0)


@pytest.mark.slow
def test_training_on_stored_features_equals_training_the_whole_frozen_model(task, settings):
    model = build((784, 16, 10), "sgem", 5, rng(0))
    moved = readouts.fit_with_adam(readouts.own_readout(model), task, rng(1), 0.01, settings)

    optimiser = torch.optim.Adam([model[2].post.expression], lr=0.01)
    random = rng(1)
    batches = shuffled_batches(random, 200, settings.batch)
    for step in range(1, moved.steps + 1):
        chosen = next(batches)
        optimiser.zero_grad()
        logits = model(task.train.inputs[chosen])
        nn.functional.cross_entropy(logits, torch.tensor(task.train.labels[chosen])).backward()
        optimiser.step()
        if step % settings.stopping.check_every == 0:
            random.permutation(200)  # the check's draw
    assert_close(moved.network(task.test.inputs), model(task.test.inputs), atol=1e-3, rtol=0)


@pytest.mark.slow
def test_the_logistic_regression_is_scikit_learns():
    features = rng(0).normal(size=(300, 48)).astype(np.float32)
    labels = (features @ rng(1).normal(size=(48, 10))).argmax(axis=1)
    features[:, -1], precisions = 1, np.append(np.full(47, 5.0), 0)
    ours, _ = logistic_regression(features, np.eye(10, dtype=np.float32)[labels], precisions, 500)
    theirs = LogisticRegression(C=1 / 5, tol=1e-8).fit(features[:, :-1].astype(float), labels)
    assert ours == pytest.approx(np.column_stack([theirs.coef_, theirs.intercept_]), abs=0.01)


@pytest.mark.slow
@torch.no_grad()
def test_a_converged_readout_meets_the_condition_for_its_optimum(task, settings):
    network = build((784, 16, 10), "direct", 0, rng(0), activation=nn.Identity)
    moved = readouts.fit_to_convergence(network, task, settings.controlled)

    # The penalty on whitened weights is W C W^T, so the optimum has (y - p)^T h = penalty W C.
    hidden = network[0](task.train.inputs)
    errors = torch.eye(10)[task.train.labels] - moved.network(task.train.inputs).softmax(1)
    pull = moved.network[2].weight @ hidden.T.cov(correction=0)
    assert moved.converged
    assert_close(errors.T @ hidden, settings.controlled.readout_penalty * pull, atol=0.03, rtol=0)


@pytest.mark.slow
def test_a_converged_readout_finds_a_signal_in_faint_features(task, settings):
    network = build((784, 16, 10), "direct", 0, rng(0), activation=nn.Identity)
    faint, loudness = deepcopy(network), torch.logspace(0, -4, 16)
    faint[0].weight.data *= loudness[:, None]
    faint[0].bias.data *= loudness
    plain, rescaled = (
        readouts.fit_to_convergence(each, task, settings.controlled).network
        for each in (network, faint)
    )
    assert_close(rescaled(task.test.inputs), plain(task.test.inputs), atol=0.01, rtol=0)


def test_a_dead_layer_has_no_live_units_and_no_readout(task, settings):
    network = build((784, 16, 10), "direct", 0, rng(0))
    network[0].bias.data[:] = torch.tensor([100.0] * 3 + [-100.0] * 13)
    assert train.live_units(network, task) == 3
    network[0].bias.data[:] = -100
    assert not readouts.fit_to_convergence(network, task, settings.controlled).converged


@pytest.mark.slow
def test_training_ends_at_the_check_that_stalls_or_at_its_limit(task, settings):
    def trained(most_steps):
        rule = Stopping(most_steps=most_steps, check_every=2, check_images=20, patience=2)
        random = rng(0)
        network = build((784, 4, 10), "gem", 3, random)
        own = settings.model_copy(update={"batch": 16, "stopping": rule})
        return train_until_stalled(network, task, random, 0.01, own)

    free = trained(200)
    just, short = trained(free.steps), trained(free.steps - 1)
    assert free.converged and just.converged and not short.converged
    assert short.steps + 1 == just.steps == free.steps < 200
    assert_close(tensors(just.network), tensors(free.network), atol=0, rtol=0)


@pytest.mark.slow
def test_every_arm_is_scored_and_the_best_validated_rate_is_chosen(arrays, settings_of):
    settings = settings_of("transfer", "smoke")
    runs = [
        run
        for group, own in settings.groups().items()
        for run in train.train(own, arrays, Shard(group, range(1)))
    ]
    assert len({run.condition for run in runs}) == len(runs)
    more = more_genes(settings.measure, arrays, [run for run in runs if "genes" in run.labels])
    (more,) = more.values()
    assert set(more.condition) == set(ARMS) - {"mlp-transfer", "mlp-direct"}
    assert (
        more[["protocol", "genes", "usual_genes"]].to_numpy().tolist() == [["authors", 8, 5]] * 10
    )
    runs = [run for run in runs if "genes" not in run.labels]
    tables = measure(settings.measure, arrays, runs)
    for _, rows in tables["scores"].groupby(["protocol", "task"]):
        assert sorted(rows.condition) == sorted(ARMS)
    assert len(runs) == 4 * len(ARMS)
    for _, tried in tables["tuning"].groupby(["condition", "task"]):
        assert tried.validation_accuracy[tried.chosen].item() == tried.validation_accuracy.max()


def test_too_large_a_validation_set_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds out 5,000 images"):
        data.make(Data(digits="digits", shapes="letters", validation=5000), tmp_path)
