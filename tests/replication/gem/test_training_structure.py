from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from neuropriors.replication.core.runs import Run, Shard
from neuropriors.replication.experiments.gem import Data
from neuropriors.replication.experiments.gem.images import load_images
from neuropriors.replication.experiments.gem.training_structure import Train
from neuropriors.replication.experiments.gem.training_structure.measure import (
    activity,
    class_distances,
    wiring,
    z_score,
)
from neuropriors.replication.experiments.gem.training_structure.train import shrink, train
from neuropriors.replication.training.gem.graph import louvain_q, wiring_graph
from neuropriors.replication.training.gem.networks import build


@pytest.fixture(scope="module")
def digits():
    return load_images(Data(images="digits"), Path())


def test_the_paper_preset_has_the_supplements_55_snapshots(settings_of):
    stated = [*range(1, 31), *range(40, 101, 10), *range(200, 1001, 100), *range(2000, 10001, 1000)]
    assert list(settings_of("training-structure", "paper").train.snapshots) == stated


@pytest.mark.parametrize("change", [{"genes": [10, 30]}, {"genes": []}, {"snapshots": [5, 10]}])
def test_settings_that_no_claim_could_use_are_refused(change, settings_of):
    with pytest.raises(ValidationError, match=next(iter(change))):
        Train(**dict(settings_of("training-structure", "smoke").train) | change)


@pytest.mark.parametrize("kind", ["direct", "gem", "sgem"])
@pytest.mark.slow
def test_a_stored_genome_measures_as_the_plain_model_that_holds_it(kind, digits, settings_of):
    settings = settings_of("training-structure", "smoke")
    *_, run = train(settings.train, digits, Shard(kind, range(1)))
    sizes, genes = run.arrays["sizes"].tolist(), run.arrays["genes"].item()
    model = build(sizes, kind, genes, np.random.default_rng(0)).requires_grad_(False)
    for name, tensor in [*model.named_parameters(), *model.named_buffers()]:
        tensor.copy_(torch.tensor(run.arrays[name][-1]))
    images, labels = torch.tensor(digits["test_images"]) / 255, digits["test_labels"]
    shown = slice(settings.measure.distance_images)
    hidden = np.hstack([model[:depth](images[shown]).numpy() for depth in (2, 4)])

    last = activity(settings.measure, digits, [run])["representation"].iloc[-1]
    assert last.accuracy == pytest.approx(np.mean(model(images).argmax(1).numpy() == labels))
    assert last.within == pytest.approx(class_distances(hidden, labels[shown], 3)[0], rel=1e-4)
    found = wiring(settings.measure, digits, [run])["modularity"].query("restart == 0").iloc[-1]
    graph = wiring_graph([layer.weight.numpy().T for layer in model[::2]])
    assert found.q == pytest.approx(louvain_q(graph, seed=0), abs=1e-3)


@pytest.mark.slow
def test_a_diverged_run_keeps_its_rows_and_has_no_values(digits, settings_of):
    settings = settings_of("training-structure", "smoke")
    (run,) = train(settings.train, digits, Shard("direct", range(1)))
    arrays = run.arrays | {"0.weight": run.arrays["0.weight"] * np.nan}
    lost = Run("direct", 0, arrays, failed=True, labels=run.labels)
    assert wiring(settings.measure, digits, [lost])["modularity"].q.isna().tolist() == [True] * 6
    table = activity(settings.measure, digits, [lost])["representation"]
    assert table[["accuracy", "within", "between"]].isna().all(axis=None)


@pytest.mark.slow
def test_a_run_stored_without_an_initialisation_had_that_of_the_mnist_scripts(digits, settings_of):
    settings = settings_of("training-structure", "smoke")
    only = settings.train.model_copy(update={"initialisations": ["mnist-scripts"], "genes": [3]})
    (run,) = train(only, digits, Shard("gem", range(1)))
    stored = replace(run, labels={"kind": "gem"})
    new, old = (activity(settings.measure, digits, [each]) for each in (run, stored))
    pd.testing.assert_frame_equal(new["representation"], old["representation"], check_like=True)


@pytest.mark.parametrize(
    ("initialisation", "x_variance", "w_variance"),
    [("meta-learning", 1 / 90, 2 / 784), ("wrapper", (3 * 784) ** -0.5, 1 / (3 * 784))],
)
def test_the_small_initialisations_have_the_authors_sizes(initialisation, x_variance, w_variance):
    network = build((784, 100, 10), "gem", 30, np.random.default_rng(0))
    shrink(network, (784, 100, 10), 30, initialisation)
    assert network[0].rule.std().item() == pytest.approx(1 / 30, rel=0.1)
    assert network[0].pre().var().item() == pytest.approx(x_variance, rel=0.05)
    assert network[0].weight.var().item() == pytest.approx(w_variance, rel=0.15)


@pytest.mark.slow
def test_a_snapshot_is_the_network_of_a_run_that_stops_there(digits, settings_of):
    settings = settings_of("training-structure", "smoke").train
    short = settings.model_copy(update={"snapshots": [1, 5]})
    (_, longer), (stopped,) = (
        train(each, digits, Shard("direct", seeds))
        for each, seeds in [(settings, range(2)), (short, range(1, 2))]
    )
    np.testing.assert_array_equal(longer.arrays["0.weight"][1], stopped.arrays["0.weight"][-1])
    assert not np.array_equal(*longer.arrays["0.weight"][1:])


@given(st.integers(3, 8), st.integers(0, 99))
def test_distances_match_a_loop_over_pairs_after_scikit_learns_pca(neurons, seed):
    rng = np.random.default_rng(seed)
    activity, labels = 5 + rng.normal(size=(20, neurons)), rng.integers(3, size=20)
    scores = PCA(3).fit_transform(activity)
    pairs = {True: [], False: []}
    for i, j in combinations(range(20), 2):
        pairs[labels[i] == labels[j]].append(np.linalg.norm(scores[i] - scores[j]))
    expected = np.mean(pairs[True]), np.mean(pairs[False])
    assert class_distances(activity, labels, components=3) == pytest.approx(expected)


def test_a_silent_network_has_no_distance():
    assert class_distances(np.zeros((4, 5)), np.array([0, 0, 1, 1]), 3) == (0, 0)


def test_z_scoring_is_scikit_learns():
    activity = np.random.default_rng(0).normal(3, [1, 10, 0], (50, 3))
    np.testing.assert_allclose(z_score(activity), scale(activity), atol=1e-12)
