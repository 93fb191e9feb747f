import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from neuropriors.replication.core.claims import Claim
from neuropriors.replication.core.intervals import Estimate, difference, estimate, proportion
from neuropriors.replication.core.runs import generator
from neuropriors.replication.core.tables import mark_solved
from neuropriors.replication.core.verdicts import Finding, SolvedRuns, Value
from neuropriors.replication.experiments.shared.dependence import shared_range_gap


@given(st.integers(0, 2**32 - 1), st.integers(2, 9), st.integers(2, 9))
def test_intervals_are_scipys(seed, m, n):
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=m), rng.normal(1, 3, n)
    one, two = estimate(a), difference(a, b)
    assert (one.low, one.high) == pytest.approx(stats.ttest_1samp(a, 0).confidence_interval())
    welch = stats.ttest_ind(a, b, equal_var=False).confidence_interval()
    assert (two.low, two.high) == pytest.approx(welch)


def test_a_level_asks_for_the_mean_and_fails_only_by_the_whole_interval():
    value = Value("score", Estimate(2, 1, 3))
    levels = 0, 1.5, 2.5, 4
    assert [value.above(x).verdict for x in levels] == ["holds", "holds", "inconclusive", "fails"]
    assert [value.below(x).verdict for x in levels] == ["fails", "inconclusive", "holds", "holds"]
    bands = (1.9, 2.1), (2.5, 9), (3.5, 9), (-1, 0.5)
    expected = ["holds", "inconclusive", "fails", "fails"]
    assert [value.between(*band).verdict for band in bands] == expected


def test_a_comparison_asks_for_an_interval_clear_of_zero():
    gaps = [Value("gap", Estimate(x, x - 1, x + 1)) for x in (-2, -0.5, 0.5, 2)]
    expected = ["fails", "inconclusive", "inconclusive", "holds"]
    assert [gap.positive().verdict for gap in gaps] == expected
    assert [gap.negative().verdict for gap in gaps] == expected[::-1]


@pytest.mark.parametrize("values", [[], [5.0], [5.0, 5.1, np.nan]])
def test_one_seed_or_a_missing_value_decides_no_comparison(values):
    for gap in estimate(values), difference(values, [0, 0]):
        assert Value("gap", gap).positive().verdict == "inconclusive"


def test_one_part_that_fails_decides_a_finding_and_one_in_doubt_leaves_it_open():
    holds, doubt, fails = (Value("", Estimate(x, x - 1, x + 1)).positive() for x in (2, 0, -2))
    assert Finding.of(holds, doubt).verdict == "inconclusive"
    assert Finding.of(holds, doubt, fails).verdict == "fails"
    assert Finding.of(holds, holds).verdict == "holds"
    assert Finding.of(holds, doubt, fails).deciding is fails


def test_the_gap_is_averaged_over_the_shared_range_alone():
    def line(x, slope):
        return pd.DataFrame({"seed": 0, "multiinformation": x, "score": slope * np.array(x)})

    assert shared_range_gap(line([0, 1, 9], 3), line([0, 4], 1), "score").mean == pytest.approx(4)


def test_a_runs_random_numbers_depend_on_its_name_and_seed():
    draws = [generator(*run).random() for run in [("a", 0), ("a", 0), ("a", 1), ("b", 0)]]
    assert draws[0] == draws[1]
    assert len(set(draws)) == 3


@Claim("Fig 0", "The score is positive", test="Above 0", paper_value="1", panels=())
def positive_score(tables):
    solved = SolvedRuns(tables["runs"])
    return solved.finding(Value("score", estimate(solved.table.score)).positive())


def hundred_runs(scores, unsolved, error=1.0, failed=False, score=-1e6):
    runs = pd.DataFrame({"score": scores, "error": 0.0, "failed": False})
    runs.loc[: unsolved - 1, ["score", "error", "failed"]] = score, error, failed
    return {"runs": mark_solved(runs, 0.1)}


@pytest.mark.parametrize(("mean", "verdict"), [(1, "holds"), (0, "inconclusive"), (-1, "fails")])
@pytest.mark.parametrize(("error", "failed"), [(0.11, False), (np.nan, False), (0.0, True)])
@pytest.mark.parametrize("score", [-1e6, 1e6, np.nan])
def test_one_unsolved_run_in_a_hundred_changes_no_verdict(mean, verdict, error, failed, score):
    scores = mean + np.resize([-0.5, 0.5], 100)
    assert positive_score(hundred_runs(scores, 0)).verdict == verdict
    found = positive_score(hundred_runs(scores, 1, error, failed, score))
    assert (found.verdict, found.runs, found.unsolved) == (verdict, 100, 1)


@pytest.mark.parametrize(("unsolved", "verdict"), [(20, "holds"), (21, "untested")])
def test_a_claim_is_untested_if_over_a_fifth_of_its_runs_did_not_learn(unsolved, verdict):
    found = positive_score(hundred_runs(np.linspace(1, 2, 100), unsolved))
    assert (found.verdict, found.runs, found.unsolved) == (verdict, 100, unsolved)


def test_a_finding_that_judges_nothing_does_not_hold():
    assert Finding.of(Value("shown", 1)).verdict == "inconclusive"


@given(st.lists(st.floats(0, 1), min_size=1, max_size=6), st.floats(0.01, 0.99))
def test_a_proportions_interval_is_possible_and_gives_the_same_verdicts(shares, threshold):
    cut, whole = proportion(shares), estimate(shares)
    assert 0 <= cut.low <= cut.high <= 1 or len(shares) == 1
    for test in Value.above, Value.below:
        assert len({test(Value("", x), threshold).verdict for x in (cut, whole)}) == 1
