from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from neuropriors.metrics import tuning_modularity
from neuropriors.metrics.detection import discoveries, statistic
from neuropriors.metrics.population import TUNED, read_population
from neuropriors.metrics.responses import standardised
from neuropriors.replication.experiments.calibration.poisson import balanced_trials
from neuropriors.replication.experiments.calibration.scenarios import SCENARIOS, simulate


def plain_statistic(*conditions):
    return sum(
        2 * sum(x * y for x, y in combinations(values, 2)) / max(len(values), values @ values)
        for values in conditions
    )


def test_the_statistic_sums_products_of_distinct_trials():
    values = standardised(np.random.default_rng(0).lognormal(size=(20, 1)))
    found = statistic(values, np.arange(20)[None], np.array([1, 7, 12]))
    assert found.item() == pytest.approx(plain_statistic(*np.split(values[:, 0], [1, 8])))


def test_a_p_value_is_that_of_scipys_permutation_test():
    trials, rng = balanced_trials(2, 5), np.random.default_rng(3)
    values = standardised(rng.normal(trials[:, :1].astype(float)))
    expected = stats.permutation_test(
        values.reshape(4, 5), plain_statistic, alternative="greater", n_resamples=2000, rng=0
    ).pvalue
    population = read_population(values, trials, interleaved=True)
    found = [population.tested(seed).p_values[0] for seed in range(30)]
    assert 0.01 < expected < 0.9
    assert np.mean(found) == pytest.approx(expected, rel=0.25)


def test_discoveries_are_benjamini_and_hochbergs():
    p_values = np.random.default_rng(0).random(200) ** 4
    expected = stats.false_discovery_control(p_values) <= 0.01
    assert discoveries(np.append(p_values, np.nan)).tolist() == [*expected, False]


@pytest.mark.parametrize("name", ["sparse spikes", "heavy tails", "noise doubled in rare levels"])
def test_untuned_neurons_have_few_small_p_values(name):
    made = simulate(replace(SCENARIOS[name], neurons=1000), np.random.default_rng(0))
    population = read_population(made.activity, made.sources).tested(seed=0)
    assert np.mean(population.p_values <= 0.01) < 0.025
    assert TUNED not in population.status


@pytest.mark.parametrize(("recording", "by_permutation"), [(13, 57), (2, 18)])
def test_neuropixels_neurons_are_found(shared, recording, by_permutation):
    stem = shared / "data" / "neural" / f"steinmetz_{recording}"
    trials = pd.read_csv(f"{stem}.csv")[["contrast_left", "contrast_right"]]
    counts = np.load(f"{stem}.npz")["spikes"][:, :, 8:20].sum(axis=2)
    assert tuning_modularity(counts, trials).used.sum() >= by_permutation
    order = np.lexsort(trials.to_numpy().T)
    assert tuning_modularity(counts[order], trials.iloc[order]).used.sum() >= by_permutation
    assert tuning_modularity(counts, np.random.default_rng(0).permutation(trials)).score is None


def test_a_plainly_tuned_neuron_is_found_among_sparse_ones(shared):
    table = pd.read_parquet(shared / "data" / "neural" / "steinmetz_visp.parquet")
    found = tuning_modularity(table.iloc[:, 2:], table.iloc[:, :2])
    assert "s10_20" in found.to_frame()["neuron"][found.used].tolist()
