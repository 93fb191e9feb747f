import numpy as np
import pandas as pd
import pytest

from neuropriors.errors import InputError
from neuropriors.metrics.estimator import squared_selectivity
from neuropriors.replication.experiments.calibration.metric_calibration.measure import (
    hard_scenarios,
    real_noise,
    scenarios,
    scores,
)
from neuropriors.replication.experiments.calibration.poisson import (
    balanced_trials,
    correlated_trials,
    spike_counts,
)
from neuropriors.replication.experiments.calibration.scenarios import INTERLEAVED
from neuropriors.replication.experiments.calibration.simulation import tuned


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


@pytest.mark.slow
def test_the_table_tells_the_populations_apart(settings_of):
    settings = settings_of("metric-calibration", "smoke").measure
    table = scores(settings, {}, [])["scores"].query("modulation == 8")
    means = table.groupby("population").tuning_modularity.mean()
    assert means["modular"] > 0.9
    assert means["mixed"] < 0.25
    assert np.isnan(means["untuned"])


@pytest.mark.parametrize("name", ["3 to 1", "mixed, three variables", "mixed, rare levels"])
def test_a_scenarios_neurons_have_its_truth(name):
    scenario = INTERLEAVED[name]
    made = tuned(scenario, np.random.default_rng(0), 320)
    curves = [np.eye(levels)[made.sources[:, i]] for i, levels in enumerate(scenario.levels)]
    fitted = np.split(np.linalg.lstsq(np.hstack(curves), made.activity)[0], len(curves))
    variances = np.var(fitted, axis=1)
    assert variances.sum(axis=0) == pytest.approx(scenario.signal)
    assert squared_selectivity(variances.T) == pytest.approx(scenario.truth)


@pytest.mark.slow
def test_nearly_every_scenario_gets_its_right_answer(settings_of):
    settings = settings_of("metric-calibration", "smoke").measure
    tables = scenarios(settings, {}, []) | hard_scenarios(settings, {}, [])
    table = pd.concat([tables["scenarios"], tables["time_scenarios"]], ignore_index=True)
    is_covered = table.truth.between(table.interval_low, table.interval_high)
    is_right = is_covered.where(table.truth.notna(), table.tuning_modularity.isna())
    assert is_right.astype(bool).mean() > 0.9
    assert all(name.startswith("4 blocks") for name in table.condition[table.refused])


def test_recordings_are_optional_and_checked(settings_of, tmp_path):
    settings, path = settings_of("metric-calibration", "smoke").measure, tmp_path / "noise.npy"
    assert real_noise(settings, {}, [], [])["real_noise"].empty
    np.save(path, np.random.default_rng(0).poisson(1, (200, 150)))
    table = real_noise(settings, {}, [], [path])["real_noise"]
    assert table.tuning_modularity.notna().equals(table.truth.notna())
    np.save(path, np.ones(200))
    with pytest.raises(InputError, match="trials x neurons"):
        real_noise(settings, {}, [], [path])
