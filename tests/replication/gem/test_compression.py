from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression

from neuropriors.replication.core.runs import Run, Shard
from neuropriors.replication.experiments.gem import Data, Measure
from neuropriors.replication.experiments.gem.compression.claims import gem_pca
from neuropriors.replication.experiments.gem.compression.measure import (
    likeness_to_pca,
    scores,
    variances,
)
from neuropriors.replication.experiments.gem.compression.train import train
from neuropriors.replication.experiments.gem.images import load_images

SAMPLES = np.random.default_rng(0).normal(size=(200, 12)) * np.arange(1, 13)


@pytest.fixture(scope="module")
def digits():
    return load_images(Data(images="digits"), Path())


@pytest.mark.parametrize(
    ("kind", "one_layer", "two_layers"),
    [
        ("direct", 784 * 10 + 10, 784 * 4 + 4 + 4 * 10 + 10),
        ("gem", 4 * (784 + 4), 4 * (784 + 64 + 4)),
        ("sgem", 4**2 + 3 * 4, 4**2 + 3 * 4 * 2),
        ("random_basis", 4, 4),
    ],
)
@pytest.mark.slow
def test_parameters_follow_their_formulas(kind, one_layer, two_layers, digits, settings_of):
    group = settings_of("compression", "smoke").groups()[kind]
    group = group.model_copy(update={"sizes": (4,), "steps": 3, "checkpoints": (1, 500)})
    table = scores(Measure(solved_above=0), digits, [*train(group, digits, Shard(kind, range(2)))])[
        "accuracy"
    ]
    assert table.groupby("layers").parameters.first().tolist() == [one_layer, two_layers]
    assert table.step.tolist() == [1, 3] * 4 and table.final.tolist() == [False, True] * 4


@pytest.mark.slow
def test_a_run_learns_and_is_the_same_in_any_shard(digits, settings_of):
    group = settings_of("compression", "smoke").groups()["gem"]
    group = group.model_copy(update={"sizes": (9,), "steps": 150})
    together, alone = ([*train(group, digits, Shard("gem", range(n, 2)))] for n in (0, 1))
    assert together[1].arrays["genes"] == pytest.approx(alone[0].arrays["genes"], abs=1e-3)
    assert alone[0].arrays["accuracy"][-1] > 0.5
    assert not np.array_equal(alone[0].arrays["genes"], alone[0].arrays["initial_genes"])


@given(st.integers(1, 12), st.integers(0, 99))
def test_variances_match_a_projection_and_a_regression(count, seed):
    genes = np.random.default_rng(seed).normal(size=(12, count))
    projected = SAMPLES @ genes @ np.linalg.pinv(genes)
    regressed = LinearRegression().fit(SAMPLES @ genes, SAMPLES).predict(SAMPLES @ genes)
    expected = [part.var(axis=0, ddof=1).sum() for part in (projected, regressed)]
    assert variances(genes, np.cov(SAMPLES.T)) == pytest.approx(expected)


def gem_runs(genes, failed=False):
    """The tables of runs whose input genes are noisy mixtures of these directions."""
    rng = np.random.default_rng(0)
    runs = []
    for seed in range(3):
        noise = rng.normal(size=genes.shape)
        trained = genes @ (np.eye(3) + 0.2 * rng.normal(size=(3, 3))) + 1e-3 * noise
        arrays = {
            "genes": trained,
            "initial_genes": noise,
            "accuracy": np.array([np.nan if failed else 0.9]),
        }
        runs.append(Run("gem-1-3", seed, arrays, failed, {"kind": "gem", "layers": 1, "size": 3}))
    return likeness_to_pca(
        Measure(solved_above=0), {"train_images": SAMPLES, "name": np.array("mnist")}, runs
    )


def test_the_claim_holds_for_the_top_components_and_fails_for_the_last():
    components = PCA().fit(SAMPLES).components_.T
    top = gem_runs(components[:, :3])
    trained = top["pca"].query("genes == 'trained'")[["held", "recovered"]]
    assert trained.to_numpy() == pytest.approx(1, abs=1e-3)
    assert gem_pca(top).verdict == "holds"
    assert gem_pca(gem_runs(components[:, -3:])).verdict == "fails"
    assert gem_pca(gem_runs(components[:, :3], failed=True)).verdict == "untested"
