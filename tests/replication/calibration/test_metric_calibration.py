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
from neuropriors.replication.experiments.calibration.scenarios import INTERLEAVED
from neuropriors.replication.experiments.calibration.simulation import Scenario, spanning, tuned


@pytest.mark.parametrize(("selectivity", "shares"), [(1, [0, 1]), (0, [0.5, 0.5])])
def test_simulated_neurons_have_the_stated_range_and_shares_of_variance(selectivity, shares):
    rng = np.random.default_rng(0)
    scenario = Scenario((selectivity,), is_monotonic=True, neurons=6, levels=(5, 5))
    made = spanning(tuned(scenario, rng, 25), rng, baseline=1, modulation=1)
    rates = made.activity[np.lexsort(made.sources.T)].reshape(5, 5, 6)
    assert rates.min(axis=(0, 1)) == pytest.approx(1)
    assert rates.max(axis=(0, 1)) == pytest.approx(2)
    explained = [rates.mean(axis=axis).var(axis=0) / rates.var(axis=(0, 1)) for axis in (0, 1)]
    assert np.sort(np.transpose(explained)) == pytest.approx(np.tile(shares, (6, 1)))
    assert np.abs(np.diff(rates[0], axis=0)).sum(axis=0) == pytest.approx(np.ptp(rates[0], axis=0))


def test_the_correlated_design_has_its_correlation():
    made = tuned(Scenario(levels=(5, 5), correlation=0.6), np.random.default_rng(0), 10_000)
    assert np.corrcoef(made.sources.T)[0, 1] == pytest.approx(0.6, abs=0.02)


@pytest.mark.slow
def test_the_table_tells_the_populations_apart(settings_of):
    settings = settings_of("metric-calibration", "smoke").measure
    table = scores(settings)["scores"].query("modulation == 8")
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
    tables = scenarios(settings) | hard_scenarios(settings)
    table = pd.concat([tables["scenarios"], tables["time_scenarios"]], ignore_index=True)
    is_covered = table.truth.between(table.interval_low, table.interval_high)
    is_right = is_covered.where(table.truth.notna(), table.tuning_modularity.isna())
    assert is_right.astype(bool).mean() > 0.9
    assert all(name.startswith("4 blocks") for name in table.condition[table.refused])


def test_recordings_are_optional_and_checked(settings_of, tmp_path):
    settings, path = settings_of("metric-calibration", "smoke").measure, tmp_path / "noise.npy"
    assert real_noise(settings, [])["real_noise"].empty
    np.save(path, np.random.default_rng(0).poisson(1, (200, 150)))
    table = real_noise(settings, [path])["real_noise"]
    assert table.tuning_modularity.notna().equals(table.truth.notna())
    np.save(path, np.ones(200))
    with pytest.raises(InputError, match="trials x neurons"):
        real_noise(settings, [path])
