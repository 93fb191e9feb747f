from importlib import import_module

import numpy as np
import pytest
from matplotlib.figure import Figure

from neuropriors.replication.core.runs import Run, Shard
from neuropriors.replication.experiments.gem.gem_weights.measure import measure
from neuropriors.replication.experiments.gem.gem_weights.train import train
from neuropriors.replication.experiments.gem.images import load_images
from neuropriors.replication.experiments.gem.measures import images_of


@pytest.fixture(scope="module")
def data(settings_of, tmp_path_factory):
    return load_images(settings_of("gem-weights", "smoke").data, tmp_path_factory.mktemp("data"))


@pytest.mark.parametrize("kind", ["direct", "random_basis", "gem", "sgem"])
@pytest.mark.slow
def test_a_seed_gives_the_same_network_in_any_shard(kind, data, settings_of):
    settings = settings_of("gem-weights", "smoke").groups()[kind]
    _, together = train(settings, data, Shard(kind, range(2)))
    (alone,) = train(settings, data, Shard(kind, range(1, 2)))
    assert together.seed == alone.seed == 1
    np.testing.assert_allclose(together.arrays["hidden"], alone.arrays["hidden"], atol=1e-4)


@pytest.mark.slow
def test_the_direct_network_learns_and_its_picture_is_its_weights(data, settings_of):
    settings = settings_of("gem-weights", "smoke")
    recipe = settings.groups()["direct"].model_copy(update={"steps": 300})
    (run,) = train(recipe, data, Shard("direct", range(1)))
    tables = measure(settings.measure, data, [run])
    assert tables["scores"].accuracy.item() > 0.85
    assert tables["scores"].parameters.item() == 784 * 64 + 64 + 64 * 10 + 10
    pictures = images_of(tables["weights"], condition="direct", layer="hidden")
    assert pictures[5, 2, 3] == run.arrays["hidden"][5, 2 * 28 + 3]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("experiment", "panel"), [("gem-weights", "s3a"), ("denoising", "s5a"), ("denoising", "s4b")]
)
def test_a_diverged_first_seed_gives_way_to_the_next(experiment, panel, settings_of, monkeypatch):
    package = f"neuropriors.replication.experiments.gem.{experiment.replace('-', '_')}"
    measuring, panels = (import_module(f"{package}.{name}") for name in ("measure", "panels"))
    images = np.arange(16, dtype=np.uint8).reshape(4, 4)
    data = {"name": np.array("mnist"), "clean": images, "corrupted": images, "examples": [0]}
    runs = []
    for seed, value in enumerate([np.nan, 0.5, 0.7]):
        arrays = dict.fromkeys(["hidden", "output", "activity", "restored"], value * images)
        arrays |= dict.fromkeys(["accuracy", "bce"], np.array(value))
        arrays |= dict.fromkeys(["genes", "parameters"], np.array(1))
        runs.append(Run("direct", seed, arrays, failed=seed == 0))
    tables = measuring.measure(settings_of(experiment, "smoke").measure, data, runs)
    np.testing.assert_array_equal(
        images_of(tables["weights"], layer="hidden").flat, images.ravel() / 2
    )

    notes = []
    monkeypatch.setattr(panels, "footnote", lambda figure, text: notes.append(text))
    getattr(panels, panel)(Figure(), tables)
    assert "seed 1" in notes[0].lower() and "nan" not in notes[0]
