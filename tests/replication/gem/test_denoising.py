import numpy as np
import pytest

from neuropriors.nn.gem import count_parameters
from neuropriors.replication.core.runs import Shard
from neuropriors.replication.experiments.gem import Data
from neuropriors.replication.experiments.gem.denoising.data import corrupt
from neuropriors.replication.experiments.gem.denoising.measure import entropy_floor, mean_image_bce
from neuropriors.replication.experiments.gem.denoising.train import autoencoder, train
from neuropriors.replication.experiments.gem.images import load_images


def test_the_autoencoders_have_the_supplements_sizes(settings_of):
    settings, random = settings_of("denoising", "paper").train, np.random.default_rng(0)
    models = {
        kind: autoencoder(kind, settings, random, "cpu") for kind in ("direct", "gem", "sgem")
    }
    counts = {kind: count_parameters(model) for kind, model in models.items()}
    assert counts == {"direct": 157_684, "gem": 17_664, "sgem": 5_884}
    # The supplement's GEM also counts a vector of one number a gene, which its layer never uses.
    assert counts["gem"] + settings.gem_genes == 17_674


def test_corruption_erases_the_stated_share_and_changes_nothing_else():
    corrupted = corrupt(np.full((500, 784), 200, np.uint8), 0.1, np.random.default_rng(0))
    assert set(np.unique(corrupted)) == {0, 200}
    assert (corrupted == 0).mean() == pytest.approx(0.1, abs=0.002)


@pytest.mark.slow
def test_the_bce_is_a_mean_over_pixels_against_the_clean_image(settings_of):
    random = np.random.default_rng(0)
    clean = random.integers(256, size=(100, 784), dtype=np.uint8)
    images = {"train": clean, "clean": clean, "corrupted": corrupt(clean, 0.5, random)}
    data = images | {"erased": np.array(0.5), "examples": np.arange(100)}
    (run,) = train(settings_of("denoising", "smoke").train, data, Shard("gem", range(1)))
    output = run.arrays["restored"].astype(float)
    expected = -np.mean(clean / 255 * np.log(output) + (1 - clean / 255) * np.log(1 - output))
    assert run.arrays["bce"] == pytest.approx(expected, rel=1e-5)


def test_only_grey_pixels_raise_the_floor():
    clean = np.array([[0, 1, 0.5, 0], [0, 1, 0.5, 1]])
    assert entropy_floor(clean) == pytest.approx(np.log(2) / 4)
    assert mean_image_bce(clean) == pytest.approx(np.log(2) / 2)


@pytest.mark.slow
def test_mnists_floor_is_far_above_the_supplements_figure(shared):
    clean = load_images(Data(images="mnist"), shared / "data")["test_images"] / 255
    assert entropy_floor(clean) == pytest.approx(0.05808, abs=1e-5)
