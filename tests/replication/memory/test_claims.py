"""The claims of the experiments that use the constrained solver, on made-up tables."""

from itertools import product

import pandas as pd
import pytest

from neuropriors.replication.core.claims import Control
from neuropriors.replication.experiments.memory.cued_memory import claims as cued
from neuropriors.replication.experiments.memory.findings import CORRELATED, WITH, WITHOUT
from neuropriors.replication.experiments.memory.image_memory.claims import time_and_image
from neuropriors.replication.experiments.memory.object_tracking import claims as objects
from neuropriors.replication.experiments.memory.sequence_memory import claims as sequence

COSTS = 1e-3, 1e-7, 1e-1  # the first is the reference


def made_up(without=0.1, correlated=0.01, independent=0.0, crossed=0.05, **columns):
    """Three seeds of each code, sampling and weight cost."""
    sizes = {WITH: independent, WITHOUT: without, CORRELATED: correlated}
    levels = product(["one-hot", "circle", "monkey"], sizes, COSTS, range(3))
    runs = pd.DataFrame(levels, columns=["code", "sampling", "weight_cost", "seed"])
    shown = runs.weight_cost == COSTS[0]
    scores = {"size_ratio": 1.01, "mixed_share": 0.5, "conjunctive_share": 0.5, "score": 0.95}
    runs = runs.assign(
        condition=runs.index // 3,
        correlation=-runs.sampling.map(sizes) - 1e-4 * runs.seed,
        reference=shown,
        cue_biases=shown,
        solved=True,
        **scores | {"mean_angle_deg": 90, "hidden_score": 0.1, "accuracy": 1},
    ).assign(**columns)
    amplitude = 0.02 + crossed * (runs.sampling == WITHOUT) + 1e-3 * runs.seed
    one = {"active": True, "used": True, "known_objects": 2, "own_object": 3}
    neurons = pd.DataFrame([one | {"interaction": 0.5, "information": 0.1}])
    return {
        "runs": runs,
        "cued-memory/runs": runs.copy(),
        "cross_tuning": runs[["condition", "seed"]].assign(
            cross_tuning=amplitude, most_cross_tuning=amplitude
        ),
        "tuning": neurons,
        "information": neurons,
    }


CASES = [  # a claim, what makes it hold, and what makes it fail
    (sequence.xie_with, {}, {"independent": 0.05}),
    (sequence.xie_without, {"without": 0.002}, {"independent": 0.2}),
    (sequence.xie_circle, {"without": 0.02}, {}),
    (sequence.first_larger, {}, {"size_ratio": 0.99}),
    (sequence.xie_mixed, {}, {"crossed": -0.01}),
    (sequence.memory_correlation, {}, {"correlated": 0.2}),
    (cued.cued_with, {}, {"independent": 0.05}),
    (cued.cued_without, {}, {"independent": 0.08}),
    (cued.cued_without, {}, {"correlated": 0.05}),
    (cued.cued_equal, {}, {"size_ratio": 0.9}),
    (time_and_image, {}, {"conjunctive_share": 0.1}),
    (objects.objects_modular, {}, {"score": 0.8}),
    (objects.objects_hidden, {}, {"hidden_score": 0.6}),
]


@pytest.mark.parametrize(("claim", "true", "false"), CASES)
def test_each_claim_can_hold_fail_or_wait_on_an_unsolved_run(claim, true, false):
    assert claim.judge(made_up(**true)).verdict == "holds"
    assert claim.judge(made_up(**false)).verdict == "fails"
    assert claim.judge(made_up(**true, solved=lambda t: t.seed > 0)).verdict == "inconclusive"


@pytest.mark.parametrize("claim", {c: 0 for c, *_ in CASES if isinstance(c.claim.control, Control)})
def test_no_control_passes_its_test(claim):
    assert claim.judge(claim.claim.control.edit(made_up())).verdict != "holds"


def test_the_readings_are_the_reference_cost_and_the_small_ones():
    tables = made_up()
    runs = tables["runs"]
    runs.loc[runs.weight_cost == 1e-1, "correlation"] = 0
    assert sequence.weight_costs(tables) == [1e-3, 1e-7]
    assert sequence.xie_without.judge(tables).verdict == "holds"
    runs.loc[(runs.weight_cost == 1e-7) & (runs.code == "one-hot"), "correlation"] = 0
    assert sequence.xie_without.judge(tables).depends_on == "weight cost"


def test_intervals_that_overlap_decide_nothing():
    # Welch's interval for this gap excludes 0, but each mean's own interval is 0.00025 either way.
    assert sequence.xie_without.judge(made_up(without=4e-4)).verdict == "inconclusive"


def test_a_gap_below_the_solver_s_precision_is_no_alignment():
    tables = made_up()
    tables["runs"]["correlation"] *= 1e-6
    assert sequence.xie_without.judge(tables).verdict == "fails"


def test_correlated_memories_need_only_the_monkeys_code_to_align():
    tables = made_up()
    runs, claim = tables["runs"], sequence.memory_correlation
    runs.loc[runs.code == "one-hot", "correlation"] = 0
    assert claim(tables).verdict == "holds"
    assert claim.claim.first.function(tables).verdict == "inconclusive"
    runs.loc[runs.weight_cost == 1e-7, "correlation"] = 0
    assert claim(tables).verdict == "inconclusive"


def test_cue_biases_decide_if_correlated_colours_align_only_with_them():
    tables = made_up()
    runs = tables["runs"]
    runs.loc[runs.cue_biases & (runs.sampling == CORRELATED), "correlation"] = 0.08
    assert cued.cued_without.judge(tables).depends_on == "cue biases"


@pytest.mark.parametrize(
    ("claim", "false"),
    [
        (sequence.xie_without, {"without": 0.02}),
        (sequence.xie_mixed, {"mixed_share": 0.1}),
        (sequence.memory_correlation, {"correlated": 0.2}),
        (cued.cued_without, {"without": 0.02}),
    ],
)
def test_each_first_test_can_hold_or_fail(claim, false):
    assert claim.claim.first.function(made_up()).verdict == "holds"
    assert claim.claim.first.function(made_up(**false)).verdict == "fails"


def test_the_first_test_of_alignment_needs_both_codes_but_only_one_weight_cost():
    tables, test = made_up(), sequence.xie_without.claim.first.function
    runs = tables["runs"]
    runs.loc[runs.weight_cost < 1e-1, "correlation"] = 0
    assert test(tables).verdict == "holds"
    assert "at weight cost 0.1" in test(tables).our_value
    runs.loc[runs.code == "one-hot", "correlation"] = 0
    assert test(tables).verdict == "fails"
