import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, special, stats
from sklearn.feature_selection import mutual_info_classif
from sklearn.metrics import mutual_info_score

from neuropriors.metrics.information import counted_information, ross_information


def ross(values, classes, neighbours=3):
    return ross_information(np.asarray(values, float)[:, None], [classes], neighbours).item()


def ross_from_all_distances(values, classes, neighbours):
    """The estimator, summed over every place that the k-th neighbour can take among its ties."""
    repeated = np.bincount(classes)[classes] > 1
    values, classes = values[repeated], classes[repeated]
    terms = []
    for index, (value, label) in enumerate(zip(values, classes, strict=True)):
        distance = np.abs(np.delete(values, index) - value)
        same = np.delete(classes, index) == label
        k = min(neighbours, same.sum())
        radius = np.sort(distance[same])[k - 1]
        inside, tied = distance < radius, distance == radius
        strangers, wanted = (tied & ~same).sum(), k - (inside & same).sum()
        before = np.arange(strangers + 1)
        chances = special.comb(before + wanted - 1, before) * special.comb(
            tied.sum() - wanted - before, strangers - before
        )
        psi_m = np.average(special.digamma(inside.sum() + wanted + before), weights=chances)
        terms.append(special.digamma([len(values), k, same.sum() + 1]) @ [1, 1, -1] - psi_m)
    return np.mean(terms)


@pytest.mark.parametrize("neighbours", [1, 2, 3, 5])
def test_ross_agrees_with_scikit_learn_without_ties(neighbours):
    rng = np.random.default_rng(neighbours)
    classes = np.repeat(np.arange(6), [20, 25, 30, 50, 20, 100])
    activity = classes[:, None] * [0.3, 1, 10] + rng.normal(size=(len(classes), 3))
    expected = mutual_info_classif(activity, classes, n_neighbors=neighbours, random_state=0)
    assert expected.min() > 0
    assert ross_information(activity, [classes], neighbours)[0] == pytest.approx(expected, abs=1e-6)


@given(
    st.lists(st.tuples(st.integers(-6, 6), st.integers(0, 4)), min_size=6, max_size=40),
    st.integers(1, 4),
)
def test_ross_with_ties_and_small_classes_matches_the_table_of_all_distances(rows, neighbours):
    values, classes = np.array(rows * 2 if len(set(rows)) == len(rows) else rows).T
    expected = ross_from_all_distances(values, classes, neighbours)
    assert ross(values, classes, neighbours) == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize("trials", [2, 3, 7])
def test_ross_without_ties_is_exact_in_small_classes(trials):
    classes = np.append(np.arange(20).repeat(trials), 20)
    values = np.random.default_rng(0).normal(classes)
    assert ross(values, classes) == pytest.approx(ross_from_all_distances(values, classes, 3))


@pytest.mark.parametrize("trials", [2, 5, 20])
def test_ross_is_unbiased_on_untuned_spike_counts(trials):
    classes = np.arange(25).repeat(trials)
    counts = np.random.default_rng(0).poisson(4.0, (len(classes), 400))
    assert ross_information(counts, [classes], 3).mean() == pytest.approx(0, abs=0.03 / trials)


def test_ross_recovers_the_information_in_two_gaussians():
    def density(x):
        return (stats.norm.pdf(x, -1) + stats.norm.pdf(x, 1)) / 2

    truth = integrate.quad(lambda x: special.entr(density(x)), -12, 12)[0] - stats.norm.entropy()
    classes = np.arange(20_000) % 2
    values = np.random.default_rng(0).normal(2 * classes - 1)
    assert ross(values, classes) == pytest.approx(truth, abs=0.01)


def test_ross_recovers_the_information_in_overlapping_uniforms():
    classes = np.arange(20_000) % 2
    values = np.random.default_rng(0).uniform(size=len(classes)) + classes / 2
    assert ross(values, classes) == pytest.approx(np.log(2) / 2, abs=0.01)


def test_ross_recovers_the_information_in_poisson_counts():
    pmf = stats.poisson.pmf(np.arange(60)[:, None], [2, 6])
    truth = stats.entropy(pmf.mean(axis=1)) - stats.entropy(pmf).mean()
    classes = np.arange(20_000) % 2
    counts = np.random.default_rng(0).poisson(2 + 4 * classes)
    assert ross(counts, classes) == pytest.approx(truth, abs=0.01)


@pytest.mark.parametrize("trials", [2, 3, 7, 20])
def test_a_constant_neuron_has_no_information(trials):
    assert ross(np.full(10 * trials, 3), np.arange(10).repeat(trials)) == pytest.approx(0)


def test_rounded_rates_carry_the_same_information_as_counts():
    classes = np.arange(25).repeat(5)
    counts = np.random.default_rng(0).poisson(3 + classes / 2)
    for rates in [counts / 0.15, np.float32(counts / 0.15), (counts / 0.15).round(2)]:
        assert ross(rates, classes) == pytest.approx(ross(counts, classes), abs=1e-12)


def test_counts_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    classes = rng.integers(5, size=200)
    symbols = (classes + rng.integers(3, size=200)) % 4
    ours = counted_information(symbols[:, None] / 3, [classes]).item()
    assert ours == pytest.approx(mutual_info_score(classes, symbols))
