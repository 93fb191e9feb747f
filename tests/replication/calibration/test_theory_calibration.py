import numpy as np
import pytest

from neuropriors.replication.experiments.calibration.theory_calibration import measure


@pytest.mark.parametrize(
    ("population", "pure", "silent"),
    [(measure.EQUALLY, 1, 0), (measure.HIDDEN, 0.7, 0), (measure.INTERACTING, 0.5, 0.5)],
)
def test_a_population_is_what_its_name_says(settings_of, population, pure, silent):
    settings = settings_of("theory-calibration", "paper").measure
    settings = settings.model_copy(update={"modulation": 1e4})
    counts = measure.spike_counts(settings, "full", population, np.random.default_rng(0))
    table = measure.trial_table("full", settings.trials)
    correlations = np.abs(np.corrcoef(table.T, counts.T)[:2, 2:]).max(axis=0)
    assert (np.mean(correlations > 0.99), np.mean(correlations < 0.05)) == (pure, silent)
