import numpy as np
import pytest

from neuropriors.replication.core.runs import Shard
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
