import numpy as np
import pytest
import torch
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
from neuropriors.replication.training.gem.architecture import Architecture, build
from neuropriors.replication.training.gem.stack import Stack
from neuropriors.replication.training.gem.trainer import minibatches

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


def generators(*seeds):
    return [np.random.default_rng(seed) for seed in seeds]


@pytest.mark.parametrize("protocol", ["authors", "controlled"])
@pytest.mark.parametrize("arm", TRANSFERS)
@pytest.mark.slow
def test_frozen_weights_stay_frozen(arm, protocol, task, settings):
    architectures = train.architectures("mlp" if "mlp" in arm else "sgem", settings)
    source = Stack.initial(architectures[protocol == "controlled"], generators(0))
    source_before = source.arrays()
    readout = train.transfer_arms(source, Shard("group", range(1)), seed=0)[arm]
    (before,) = readout.network.arrays()

    if protocol == "authors":
        moved = readouts.fit_with_adam(readout, task, *generators(1), 0.01, settings)
    else:
        moved = readouts.fit_to_convergence(readout, task, settings.controlled)

    (after,) = moved.network.arrays()
    changed = {name for name in before if not np.array_equal(before[name], after[name])}
    if "evolution" in arm:
        assert changed == {"2.post.expression"} | ({"2.bias"} if protocol != "authors" else set())
    else:
        assert changed == {"2.weight", "2.bias"}
    assert torch.equal(moved.network.weight(0), source.weight(0)) == ("untrained" not in arm)
    np.testing.assert_equal(source.arrays(), source_before)


@pytest.mark.slow
def test_training_on_stored_features_equals_training_the_whole_frozen_model(task, settings):
    architecture = Architecture((784, 16, 10), "sgem", 5)
    network = Stack.initial(architecture, generators(0))
    readout = readouts.evolving_readout(network)
    moved = readouts.fit_with_adam(readout, task, *generators(1), 0.01, settings)

    model = build(architecture, seed=0)
    model.load_state_dict({name: t[0] for name, t in network.tensors.items()}, strict=False)
    optimiser = torch.optim.Adam([model[2].post.expression], lr=0.01)
    (random,) = generators(1)
    batches = minibatches([random], 200, settings.batch)
    for step in range(1, moved.steps + 1):
        (chosen,) = next(batches)
        optimiser.zero_grad()
        logits = model(task.train.inputs[chosen])
        torch.nn.functional.cross_entropy(logits, task.train.labels[chosen]).backward()
        optimiser.step()
        if step % settings.stopping.check_every == 0:
            random.permutation(200)  # the check's draw
    inputs = task.test.inputs
    assert_close(moved.network.outputs(inputs)[0], model(inputs), atol=1e-3, rtol=0)


def test_a_converged_readout_meets_the_condition_for_its_optimum(task, settings):
    network = Stack.initial(
        Architecture((784, 16, 10), "direct", activation="linear"), generators(0)
    )
    moved = readouts.fit_to_convergence(readouts.kept_readout(network), task, settings.controlled)

    # The penalty on whitened weights is W C W^T, so the optimum has (y - p)^T h = penalty W C.
    (hidden,) = network.layer(0)(task.train.inputs)
    errors = torch.eye(10)[task.train.labels] - moved.network.outputs(task.train.inputs)[0].softmax(
        1
    )
    pull = moved.network.weight(1)[0].T @ hidden.T.cov(correction=0)
    assert moved.converged
    assert_close(errors.T @ hidden, settings.controlled.readout_penalty * pull, atol=0.03, rtol=0)


def test_a_converged_readout_finds_a_signal_in_faint_features(task, settings):
    network = Stack.initial(
        Architecture((784, 16, 10), "direct", activation="linear"), generators(0)
    )
    loudness = torch.logspace(0, -4, 16)
    tensors = network.tensors
    faint = network.with_tensors(
        {
            "0.weight": tensors["0.weight"] * loudness[:, None],
            "0.bias": tensors["0.bias"] * loudness,
        }
    )
    plain, rescaled = (
        readouts.fit_to_convergence(readouts.kept_readout(each), task, settings.controlled).network
        for each in (network, faint)
    )
    inputs = task.test.inputs
    assert_close(rescaled.outputs(inputs), plain.outputs(inputs), atol=0.01, rtol=0)


def test_a_dead_layer_has_no_live_units_and_no_readout(task, settings):
    network = Stack.initial(Architecture((784, 16, 10), "direct"), generators(0))
    network.tensors["0.bias"][0] = torch.tensor([100.0] * 3 + [-100.0] * 13)
    assert train.live_units(network, task) == 3
    network.tensors["0.bias"][0] = -100
    readout = readouts.kept_readout(network)
    assert not readouts.fit_to_convergence(readout, task, settings.controlled).converged


@pytest.mark.slow
def test_training_ends_at_the_check_that_stalls_or_at_its_limit(task, settings):
    def trained(most_steps):
        rule = Stopping(most_steps=most_steps, check_every=2, check_images=20, patience=2)
        randoms = generators(0)
        network = Stack.initial(Architecture((784, 4, 10), "gem", 3), randoms)
        own = settings.model_copy(update={"batch": 16, "stopping": rule})
        return train_until_stalled(network, task, *randoms, 0.01, own)

    free = trained(200)
    just, short = trained(free.steps), trained(free.steps - 1)
    assert free.converged and just.converged and not short.converged
    assert short.steps + 1 == just.steps == free.steps < 200
    assert_close(just.network.tensors, free.network.tensors, atol=0, rtol=0)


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
