from dataclasses import replace

import numpy as np
import pytest

from neuropriors.metrics.modularity import selectivity
from neuropriors.replication.experiments.calibration.metric_calibration.measure import (
    scenarios,
    scores,
)
from neuropriors.replication.experiments.calibration.poisson import (
    balanced_trials,
    correlated_trials,
    spike_counts,
)
from neuropriors.replication.experiments.calibration.scenarios import SCENARIOS, simulate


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


@pytest.mark.parametrize("name", ["3 to 1", "mixed, three variables", "modular"])
def test_a_scenarios_neurons_have_its_truth(name):
    scenario = replace(SCENARIOS[name], signal=1e12)
    made = simulate(scenario, np.random.default_rng(0))
    curves = [np.eye(levels)[made.sources[:, i]] for i, levels in enumerate(scenario.levels)]
    fitted = np.split(np.linalg.lstsq(np.hstack(curves), made.activity)[0], len(curves))
    shares = np.var(fitted, axis=1) / 1e12
    assert shares.sum(axis=0) == pytest.approx(1, abs=1e-3)
    assert selectivity(shares) == pytest.approx(scenario.truth, abs=1e-3)


def test_nearly_every_scenario_gets_its_right_answer(settings_of):
    table = scenarios(settings_of("metric-calibration", "smoke").measure, {}, [])["scenarios"]
    is_covered = table.truth.between(table.interval_low, table.interval_high)
    is_right = is_covered.where(table.truth.notna(), table.tuning_modularity.isna())
    assert (~is_right).sum() <= 3
