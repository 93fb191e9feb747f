import numpy as np
import pytest
from sklearn.linear_model import RidgeClassifier

from neuropriors.replication.experiments.gem import TITLES, Data
from neuropriors.replication.experiments.gem.images import draw_letters, load_images


@pytest.mark.slow
@pytest.mark.parametrize("name", ["digits", "letters"])
def test_a_stand_in_is_labelled_balanced_distinct_and_learnable(name, tmp_path):
    images = load_images(Data(images=name), tmp_path)
    assert "stand-in" in TITLES[images["name"].item()]
    assert images["train_images"].shape == (4000, 784) and images["train_images"].dtype == np.uint8
    assert list(np.bincount(images["train_labels"])) == [400] * 10
    assert list(np.bincount(images["test_labels"][:200])) == [20] * 10
    assert len({row.tobytes() for row in [*images["train_images"], *images["test_images"]]}) == 5000
    reader = RidgeClassifier(alpha=10).fit(images["train_images"] / 255, images["train_labels"])
    assert 0.6 < reader.score(images["test_images"] / 255, images["test_labels"]) < 0.95
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_letters_depend_on_the_seed_alone():
    first, again, other = (draw_letters(2, seed)[0] for seed in (0, 0, 1))
    assert np.array_equal(first, again) and not np.array_equal(first, other)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "test_counts"),
    [
        ("mnist", [980, 1135, 1032, 1010, 982, 892, 958, 1028, 974, 1009]),
        ("fashion-mnist", [1000] * 10),
    ],
)
def test_a_full_set_has_its_published_sizes(name, test_counts, shared):
    if not (shared / "data" / name).is_dir():
        pytest.skip(f"no local copy of {name}")
    images = load_images(Data(images=name), shared / "data")
    assert images["train_images"].shape == (60_000, 784)
    assert list(np.bincount(images["test_labels"])) == test_counts
