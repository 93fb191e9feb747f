import numpy as np
import pytest

from neuropriors.replication.calibration.metric_calibration.measure import scores
from neuropriors.replication.calibration.poisson import (
    balanced_trials,
    correlated_trials,
    spike_counts,
)


@pytest.mark.parametrize(("population", "shares"), [("modular", [0, 1]), ("mixed", [0.5, 0.5])])
def test_simulated_neurons_have_the_stated_range_and_shares_of_variance(population, shares):
    counts = spike_counts(population, balanced_trials(5, 1), 6, 1e8, 1e8, np.random.default_rng(0))
    rates = counts.reshape(5, 5, 6) / 1e8
    assert rates.min(axis=(0, 1)) == pytest.approx(1, abs=1e-3)
    assert rates.max(axis=(0, 1)) == pytest.approx(2, abs=1e-3)
    explained = [rates.mean(axis=axis).var(axis=0) / rates.var(axis=(0, 1)) for axis in (0, 1)]
    assert np.sort(np.transpose(explained)) == pytest.approx(np.tile(shares, (6, 1)), abs=1e-2)


def test_the_correlated_design_has_its_correlation():
    trials = correlated_trials(5, 400, 0.6, np.random.default_rng(0))
    assert np.corrcoef(trials.T)[0, 1] == pytest.approx(0.6, abs=0.02)


def test_the_table_tells_the_populations_apart(settings_of):
    settings = settings_of("metric-calibration", "smoke").measure
    table = scores(settings, {}, [])["scores"].query("modulation == 8")
    means = table.groupby("population").tuning_modularity.mean()
    assert means["modular"] > 0.9
    assert means["mixed"] < 0.25
    assert np.isnan(means["untuned"])
