import numpy as np
import pandas as pd
import pytest

from neuropriors.replication.core.runs import Shard
from neuropriors.replication.experiments.gem.gem_weights.claims import spatial_weights
from neuropriors.replication.experiments.gem.gem_weights.data import make
from neuropriors.replication.experiments.gem.gem_weights.measure import measure
from neuropriors.replication.experiments.gem.gem_weights.train import train
from neuropriors.replication.experiments.gem.image_tables import images_of


@pytest.fixture(scope="module")
def data(settings_of, tmp_path_factory):
    return make(settings_of("gem-weights", "smoke").data, tmp_path_factory.mktemp("data"))


@pytest.mark.parametrize("kind", ["direct", "random_basis", "gem", "sgem"])
def test_a_seed_gives_the_same_network_in_any_shard(kind, data, settings_of):
    settings = settings_of("gem-weights", "smoke").groups()[kind]
    _, together = train(settings, data, Shard(kind, range(2)))
    (alone,) = train(settings, data, Shard(kind, range(1, 2)))
    assert together.seed == alone.seed == 1
    np.testing.assert_allclose(together.arrays["hidden"], alone.arrays["hidden"], atol=1e-4)


def test_the_direct_network_learns_and_its_picture_is_its_weights(data, settings_of):
    settings = settings_of("gem-weights", "smoke")
    recipe = settings.groups()["direct"].model_copy(update={"steps": 300})
    (run,) = train(recipe, data, Shard("direct", range(1)))
    tables = measure(settings.measure, data, [run])
    assert tables["scores"].accuracy.item() > 0.85
    assert tables["scores"].parameters.item() == 784 * 64 + 64 + 64 * 10 + 10
    pictures = images_of(tables["weights"], condition="direct", layer="hidden")
    assert pictures[5, 2, 3] == run.arrays["hidden"][5, 2 * 28 + 3]


@pytest.mark.parametrize(
    ("gem_across", "accuracy", "verdict"),
    [(0.1, 0.9, "holds"), (0.7, 0.9, "fails"), (0.1, 0.5, "inconclusive")],
)
def test_sgem_must_beat_every_other_encoding_and_all_must_learn(gem_across, accuracy, verdict):
    across = {"direct": 0.0, "random_basis": 0.0, "gem": gem_across, "sgem": 0.6}
    rows = [(kind, mean + noise) for kind, mean in across.items() for noise in (-0.01, 0, 0.01)]
    scores = pd.DataFrame(rows, columns=["condition", "moran_across"])
    tables = {"scores": scores.assign(moran_within=0.5, accuracy=accuracy)}
    assert spatial_weights(tables).verdict == verdict
