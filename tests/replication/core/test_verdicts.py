import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from neuropriors.replication.core.runs import generator
from neuropriors.replication.core.tables import mark_solved
from neuropriors.replication.core.verdicts import (
    Estimate,
    Finding,
    Value,
    all_of,
    difference,
    estimate,
    proportion,
)
from neuropriors.replication.experiments.shared.dependence import shared_range_gap


@given(st.integers(0, 2**32 - 1), st.integers(2, 9), st.integers(2, 9))
def test_intervals_are_scipys(seed, m, n):
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=m), rng.normal(1, 3, n)
    one, two = estimate(a), difference(a, b)
    assert (one.low, one.high) == pytest.approx(stats.ttest_1samp(a, 0).confidence_interval())
    welch = stats.ttest_ind(a, b, equal_var=False).confidence_interval()
    assert (two.low, two.high) == pytest.approx(welch)


def test_an_interval_decides_only_when_it_clears_the_threshold():
    interval = Estimate(2, 1, 3)
    assert [interval.above(x) for x in (0, 2, 4)] == ["holds", "inconclusive", "fails"]
    assert [interval.below(x) for x in (0, 2, 4)] == ["fails", "inconclusive", "holds"]


@pytest.mark.parametrize("values", [[5.0], [5.0, 5.1, np.nan]])
def test_one_seed_or_a_failed_run_decides_nothing(values):
    assert estimate(values).above(0) == difference(values, [0, 0]).above(0) == "inconclusive"


def test_parts_combine_as_in_three_valued_logic():
    assert all_of("holds", "inconclusive") == "inconclusive"
    assert all_of("fails", "inconclusive") == "fails"
    assert all_of("holds", "holds") == "holds"


def test_the_gap_is_averaged_over_the_shared_range_alone():
    def line(x, slope):
        return pd.DataFrame({"seed": 0, "multiinformation": x, "score": slope * np.array(x)})

    assert shared_range_gap(line([0, 1, 9], 3), line([0, 4], 1), "score").mean == pytest.approx(4)


def test_a_runs_random_numbers_depend_on_its_name_and_seed():
    draws = [generator(*run).random() for run in [("a", 0), ("a", 0), ("a", 1), ("b", 0)]]
    assert draws[0] == draws[1]
    assert len(set(draws)) == 3


@pytest.mark.parametrize(
    ("error", "failed", "verdict"),
    [
        (0.09, False, "holds"),
        (0.11, False, "inconclusive"),
        (np.nan, False, "inconclusive"),
        (0.0, True, "inconclusive"),
    ],
)
def test_one_run_that_missed_its_task_leaves_a_claim_open(error, failed, verdict):
    runs = mark_solved(pd.DataFrame({"error": [0.0, error], "failed": [False, failed]}), 0.1)
    assert Finding("holds", ()).if_solved(runs).verdict == verdict


def test_a_finding_names_the_parts_that_do_not_hold():
    numbers = {"a": 1, "b": Estimate(1, -1, 3), "c": -1, "d": Estimate(-2, -3, -1)}
    found = Finding.of(*(Value(name, x, "g").above(0) for name, x in numbers.items()), note="More.")
    assert (found.verdict, found.note) == ("fails", "Fails for: c; d. Undecided for: b. More.")
    assert found.our_value == "a: 1; b: 1 [-1, 3]; c: -1; d: -2 [-3, -1]"
    assert found.deciding.name == "c"


def test_a_finding_that_judges_nothing_does_not_hold():
    assert Finding.of(Value("shown", 1)).verdict == "inconclusive"


@given(st.lists(st.floats(0, 1), min_size=1, max_size=6), st.floats(0.01, 0.99))
def test_a_proportions_interval_is_possible_and_gives_the_same_verdicts(shares, threshold):
    cut, whole = proportion(shares), estimate(shares)
    assert 0 <= cut.low <= cut.high <= 1 or len(shares) == 1
    assert cut.above(threshold) == whole.above(threshold)
    assert cut.below(threshold) == whole.below(threshold)
