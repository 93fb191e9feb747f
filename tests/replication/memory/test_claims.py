"""The claims of the experiments that use the constrained solver, on made-up tables."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from neuropriors.replication.core.claims import claims_in
from neuropriors.replication.experiments.memory import CORRELATED, WITH, WITHOUT
from neuropriors.replication.experiments.memory.cued_memory import claims as cued
from neuropriors.replication.experiments.memory.image_memory import claims as image
from neuropriors.replication.experiments.memory.object_tracking import claims as objects
from neuropriors.replication.experiments.memory.reward_location import claims as reward
from neuropriors.replication.experiments.memory.sequence_memory import claims as sequence

CLAIMS = [
    claim for module in (cued, image, objects, reward, sequence) for claim in claims_in(module)
]
ON_RUNS = [claim for claim in CLAIMS if claim is not sequence.xie_recordings]
each = {"ids": lambda value: getattr(value, "id", "")}


def made_up(without=0.1, correlated=0.002, independent=0.0, crossed=0.05, seeds=3, **columns):
    """One table of runs that serves every experiment, and in which every claim holds."""
    sizes = {WITH: independent, WITHOUT: without, CORRELATED: correlated}
    levels = product(["one-hot", "circle", "monkey"], sizes, [True, False], range(seeds))
    runs = pd.DataFrame(levels, columns=["code", "sampling", "as_authors", "seed"])
    jitter, is_circle = 1e-4 * (runs.seed % 3), runs.code == "circle"
    fixed_share = runs.sampling.map({WITH: 0, CORRELATED: 0.5, WITHOUT: 1})
    modularity = np.where(fixed_share == 1, 0.4, 0.95) + jitter
    runs = runs.assign(
        condition=runs.index // seeds,
        weight_cost=np.where(runs.as_authors, 4e-6, 0.1),
        cue_biases=~runs.as_authors,
        random_share=np.where(runs.as_authors, 0.2, 0.8),
        fixed_share=fixed_share,
        correlation=-runs.sampling.map(sizes).mask(is_circle, 0) - jitter,
        size_ratio=1.02 + jitter,
        paper_score=modularity,
        conditional_score=modularity,
        **{"solved": True, "converged": True, "mean_angle_deg": 90, "conjunctive_share": 0.5},
        **{"score": 0.95, "hidden_score": 0.1, "hidden_explained": 0.7},
    ).assign(**columns)
    amplitude = 0.02 + crossed * (runs.sampling == WITHOUT) + jitter
    named = runs[["condition", "seed"]]
    return {
        "runs": runs,
        "cued-memory/runs": runs[~is_circle],
        "cross_tuning": named.assign(cross_tuning=amplitude, most_cross_tuning=amplitude),
        "tuning": named.assign(active=True, interaction=0.5),
        "theory": pd.DataFrame({"fixed_share": [1.0], "modular_paper_score": 0.6}),
        "recorded": recorded(0.2, 0.1, 0.3),
    }


def recorded(correlation, low, high):
    row = {"recording": "monkey 1", "correlation": correlation, "low": low, "high": high}
    return pd.DataFrame([row])


@pytest.mark.parametrize("claim", [c for c in CLAIMS if c.claim.kind == "paper"], **each)
def test_a_claim_that_holds_fails_on_its_control(claim):
    assert claim.judge(made_up()).verdict == "holds"
    assert claim.judge(claim.claim.control.edit(made_up())).verdict == "fails"


@pytest.mark.parametrize("claim", ON_RUNS, **each)
def test_one_unsolved_run_in_a_hundred_changes_no_verdict_and_a_third_leave_none(claim):
    tables = made_up(seeds=100, solved=lambda runs: runs.seed > 0)
    for table in tables["runs"], tables["cued-memory/runs"], tables["cross_tuning"]:
        labels = ["weight_cost", "random_share", "fixed_share"]
        table.loc[table.seed == 0, table.select_dtypes(float).columns.difference(labels)] = np.nan
    assert claim.judge(tables).verdict == "holds"
    assert claim.judge(made_up(solved=lambda runs: runs.seed > 0)).verdict == "untested"


@pytest.mark.parametrize(
    ("claim", "change"),
    [
        (sequence.xie_with, {"independent": 0.029}),
        (sequence.xie_without, {"without": 0.002}),
        (sequence.xie_without, {"independent": 0.2}),
        (sequence.first_larger, {"size_ratio": 1.92}),
        (sequence.memory_correlation, {"without": 0.005}),
        (cued.cued_equal, {"size_ratio": 0.9}),
        (image.time_and_image, {"conjunctive_share": 0.1}),
        (objects.objects_hidden, {"hidden_explained": 0.05}),  # noise has a low score too
        (reward.reward_fixed, {"paper_score": lambda runs: runs.paper_score.clip(0.6)}),
    ],
    **each,
)
def test_what_the_paper_does_not_mean_fails(claim, change):
    assert claim.judge(made_up(**change)).verdict == "fails"


@pytest.mark.parametrize("size", [0.002, 0.009, 0.011, 0.029])
def test_no_correlation_is_both_orthogonal_and_aligned(size):
    orthogonal = sequence.xie_with.judge(made_up(independent=size)).verdict
    aligned = sequence.xie_without.judge(made_up(without=size)).verdict
    assert {orthogonal, aligned} == {"holds", "fails"}


def test_the_authors_reading_decides_and_the_other_is_reported():
    tables = made_up(correlation=lambda runs: runs.correlation.where(runs.as_authors, 0.08))
    judgement = cued.cued_correlated.judge(tables)
    assert judgement.verdict == "holds"
    assert [finding.verdict for _, finding in judgement.findings] == ["holds", "fails"]


def test_cross_tuning_below_the_solver_s_precision_is_none():
    tables = made_up()
    tables["cross_tuning"]["cross_tuning"] *= 1e-6
    assert sequence.xie_mixed.judge(tables).verdict == "fails"


def test_runs_that_fit_but_have_not_converged_decide_nothing():
    assert cued.cued_without.judge(made_up(converged=False)).verdict == "inconclusive"


@pytest.mark.parametrize(
    ("interval", "verdict"),
    [
        ((-0.2, -0.3, -0.1), "holds"),
        ((0.1, -0.05, 0.25), "inconclusive"),
        ((0.001, -0.05, 0.05), "inconclusive"),
        ((0.1, np.nan, np.nan), "inconclusive"),
        ((-0.001, -0.005, 0.003), "fails"),
    ],
)
def test_recordings_decide_only_if_their_interval_does(interval, verdict):
    assert sequence.xie_recordings({"recorded": recorded(*interval)}).verdict == verdict
