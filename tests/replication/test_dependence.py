import numpy as np
import pandas as pd
import pytest

from neuropriors.replication.core.intervals import estimate
from neuropriors.replication.experiments.shared.dependence import shared_range_gap


def runs(levels, slope, seeds=10, rng=None):
    """A series whose score falls in a straight line from 1, with noise if there is an `rng`."""
    seed, x = (grid.ravel() for grid in np.meshgrid(range(seeds), levels))
    noise = rng.normal(0, 0.1, len(x)) if rng else 0
    return pd.DataFrame({"seed": seed, "multiinformation": x, "score": 1 + slope * x + noise})


def test_the_gap_is_averaged_over_the_range_that_both_series_cover():
    gap = shared_range_gap(runs([0, 0.3, 2], -1), runs([0, 0.5, 1], 0), "score")
    assert (gap.mean, gap.low, gap.high) == pytest.approx([-0.5] * 3)


def test_with_every_run_the_interval_is_students_over_seeds():
    noisy = runs([0, 1], -1, rng=np.random.default_rng(0))
    gap = shared_range_gap(noisy, runs([0, 1], 0), "score")
    assert vars(gap) == pytest.approx(vars(estimate(noisy.groupby("seed").score.mean() - 1)))


@pytest.mark.parametrize("missing", ["seed == 3", "seed < 4 and multiinformation == 1"])
def test_a_missing_run_or_seed_does_not_shorten_the_range(missing):
    falling, flat = runs([0, 0.5, 1], -1), runs([0, 1], 0)
    absent = falling.eval(missing)
    for first in falling[~absent], falling.assign(score=falling.score.mask(absent)):
        assert shared_range_gap(first, flat, "score").mean == pytest.approx(-0.5)
        assert shared_range_gap(flat, first, "score").mean == pytest.approx(0.5)


def test_series_that_share_no_range_have_no_gap():
    for other in runs([2, 3], 0), runs([], 0):
        assert np.isnan(shared_range_gap(runs([0, 1], 0), other, "score").mean)


@pytest.mark.slow
def test_the_interval_covers_the_truth_when_a_fifth_of_the_runs_are_missing():
    rng, covered = np.random.default_rng(0), []
    for _ in range(200):
        both = (runs([0, 0.5, 1], slope, rng=rng) for slope in (-1, 0))
        gap = shared_range_gap(*(own.sample(frac=0.8, random_state=rng) for own in both), "score")
        covered.append(gap.low < -0.5 < gap.high)
    assert 0.9 < np.mean(covered) < 0.99
