"""The measures and claims of the four experiments that use the constrained solver."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

from neuropriors.replication.core.runs import Run
from neuropriors.replication.memory.cued_memory import claims as cued_claims
from neuropriors.replication.memory.cued_memory import measure as cued
from neuropriors.replication.memory.findings import CORRELATED, WITH, WITHOUT
from neuropriors.replication.memory.image_memory import measure as image
from neuropriors.replication.memory.image_memory.claims import time_and_image
from neuropriors.replication.memory.object_tracking import claims as object_claims
from neuropriors.replication.memory.object_tracking import measure as tracking
from neuropriors.replication.memory.object_tracking import task as objects
from neuropriors.replication.memory.sequence_memory import authors, claims
from neuropriors.replication.memory.sequence_memory import measure as sequence
from neuropriors.replication.memory.sequence_memory.conditions import Condition
from neuropriors.replication.memory.solver.network import Network
from neuropriors.replication.memory.solver.readouts import Exact
from neuropriors.replication.memory.solver.solver import judge
from neuropriors.replication.memory.solving import stored

PAIRS = np.argwhere(~np.eye(4, dtype=bool))
MET = {"energy": 1.0, "fit_error": 0.0, "negativity": 0.0, "drift": 0.0}


def run_of(network, **labels):
    return Run("made up", 0, {k: np.asarray(v) for k, v in (vars(network) | MET | labels).items()})


def shift_register():
    """Four slots of six neurons, along which a one-hot item moves and doubles at each step."""
    identity = np.eye(24)
    return Network(
        identity[:6],
        2 * np.eye(24, k=6)[None],
        np.zeros((1, 24)),
        identity[:, 18:] / 8,
        np.zeros(6),
    )


def test_a_shift_register_is_orthogonal_and_unmixed(settings_of):
    solution = judge(shift_register(), Condition("one-hot", WITHOUT).trials, Exact(), 0.1, [])
    labels = {"code": "one-hot", "sampling": WITHOUT, "reference": True}
    run = stored(replace(solution, drift=0.0), "shift", 0, **labels)
    tables = sequence.sweep(settings_of("sequence-memory", "paper").measure, {}, [run])
    row = tables["runs"].iloc[0]
    assert row.solved
    assert row.energy == pytest.approx((2 * (1 + 4 + 16 + 64)) / 5 + 0.1 * (6 + 18 * 4 + 6 / 64))
    assert (row.correlation, row.size_ratio, row.mixed_share) == pytest.approx((0, 2, 0))
    assert row.mean_angle_deg == pytest.approx(90)
    crossed = tables["projections"].query("subspace != memory")
    assert crossed[["x", "y"]].abs().max(axis=None) < 1e-12


@pytest.mark.parametrize("fault", [{"fit_error": 0.01}, {"negativity": 0.01}, {"drift": np.inf}])
def test_a_run_that_misses_a_tolerance_is_marked_and_kept(settings_of, fault):
    run = run_of(shift_register(), code="one-hot", sampling=WITH, **fault)
    table = sequence.summary(settings_of("sequence-memory", "paper").measure, [run])
    assert table.solved.tolist() == [False]


def test_a_diverged_run_is_kept(settings_of):
    lost = replace(shift_register(), recurrent=np.full((1, 24, 24), np.nan))
    run = replace(run_of(lost, code="one-hot", sampling=WITH, reference=True), failed=True)
    row = sequence.sweep(settings_of("sequence-memory", "paper").measure, {}, [run])["runs"].iloc[0]
    assert not row.solved
    assert np.isnan(row.correlation)


def test_neurons_that_add_the_two_colours_are_fully_aligned(settings_of):
    delay = np.eye(4)[PAIRS].sum(axis=1)
    run = run_of(replace(shift_register(), input_weights=delay), sampling=WITHOUT)
    row = cued.networks(settings_of("cued-memory", "paper").measure, {}, [run])["runs"].iloc[0]
    assert (row.correlation, row.size_ratio) == pytest.approx((1, 1))


@pytest.mark.parametrize(("sampling", "sequences"), [(WITH, 36), (WITHOUT, 30)])
def test_the_authors_loss_sums_the_energy_over_every_sequence_and_step(
    settings_of, sampling, sequences
):
    settings = settings_of("sequence-memory", "paper").train.authors
    trials, network = Condition("one-hot", sampling).trials, shift_register()
    solution = judge(network, trials, *authors.as_means(settings, trials), [])
    loss = authors.loss_of(settings, network, trials)
    assert loss == pytest.approx(500 * 5 * sequences * solution.energy, rel=1e-9)
    negative = replace(network, input_weights=-network.input_weights)
    penalty = 1e4 * sequences * 2 * (1 + 2 + 4 + 8)
    assert authors.loss_of(settings, negative, trials) == pytest.approx(loss + penalty)


def test_the_interaction_is_what_image_and_time_explain_only_together():
    shown, late = (PAIRS[:, :1] == 0).astype(float), np.array([0.0, 1.0])
    activity = np.stack([shown + late, shown * late, 0 * shown * late], axis=2)
    neurons = image.tuning(activity, PAIRS, np.arange(3))
    # A product of independent 0/1 variables: (3/16) (1/4) of a variance of 7/64.
    assert neurons.interaction.tolist() == pytest.approx([0, 3 / 7, 0])
    assert neurons.active.tolist() == [True, True, False]


def test_a_perfect_tracker_is_modular_until_an_object_is_hidden(settings_of):
    shifts = [np.kron(*(np.roll(np.eye(3), -d, axis=1) for d in move)) for move in objects.MOVES]
    recurrent = np.array([np.kron(np.eye(3), shift) for shift in shifts])
    perfect = Network(np.eye(27), recurrent, np.zeros((4, 27)), np.eye(27), np.zeros(27))
    confused = replace(perfect, recurrent=recurrent[::-1])
    runs = [run_of(network, random_share=0.8) for network in (perfect, confused)]
    table = tracking.networks(settings_of("object-tracking", "smoke").measure, {}, runs)["runs"]
    assert table.loc[0, ["accuracy", "score", "hidden_score"]].tolist() == pytest.approx([1, 1, 0])
    assert table.solved.tolist() == [True, False]


def made_up(without=0.1, correlated=0.05, independent=0.0, **columns):
    """Three seeds of each code and sampling, at two weight costs."""
    sizes = {WITH: independent, WITHOUT: without, CORRELATED: correlated}
    levels = product(["one-hot", "circle", "monkey"], sizes, [1e-3, 1e-1], range(3))
    runs = pd.DataFrame(levels, columns=["code", "sampling", "weight_cost", "seed"])
    shown = runs.weight_cost == 1e-3
    scores = {"size_ratio": 1.01, "mixed_share": 0.5, "conjunctive_share": 0.5, "score": 0.95}
    runs = runs.assign(
        correlation=-runs.sampling.map(sizes) + 1e-4 * runs.seed,
        reference=shown,
        cue_biases=shown,
        solved=True,
        **scores | {"mean_angle_deg": 90, "hidden_score": 0.1, "accuracy": 1},
    ).assign(**columns)
    one = {"active": True, "used": True, "known_objects": 2, "own_object": 3}
    neurons = pd.DataFrame([one | {"interaction": 0.5, "information": 0.1}])
    return {"runs": runs, "cued-memory/runs": runs, "tuning": neurons, "information": neurons}


CASES = [  # a claim, what makes it hold, and what makes it fail
    (claims.xie_with, {}, {"independent": 0.05}),
    (claims.xie_without, {}, {"without": 0.02}),
    (claims.xie_circle, {"without": 0.02}, {}),
    (claims.first_larger, {}, {"size_ratio": 0.99}),
    (claims.xie_mixed, {}, {"mixed_share": 0.1}),
    (claims.memory_correlation, {}, {"correlated": 0.2}),
    (cued_claims.cued_with, {}, {"independent": 0.05}),
    (cued_claims.cued_without, {}, {"independent": 0.08}),
    (cued_claims.cued_equal, {}, {"size_ratio": 0.9}),
    (time_and_image, {}, {"conjunctive_share": 0.1}),
    (object_claims.objects_modular, {}, {"score": 0.8}),
    (object_claims.objects_hidden, {}, {"hidden_score": 0.6}),
]


@pytest.mark.parametrize(("claim", "true", "false"), CASES)
def test_each_claim_can_hold_fail_or_wait_on_an_unsolved_run(claim, true, false):
    assert claim(made_up(**true)).verdict == "holds"
    assert claim(made_up(**false)).verdict == "fails"
    assert claim(made_up(**true, solved=lambda runs: runs.seed > 0)).verdict == "inconclusive"


def test_alignment_needs_both_codes_but_only_one_weight_cost():
    tables = made_up()
    runs = tables["runs"]
    runs.loc[runs.weight_cost == 1e-3, "correlation"] = 0
    assert claims.xie_without(tables).verdict == "holds"
    assert "at weight costs 0.1." in claims.xie_without(tables).note
    runs.loc[runs.code == "one-hot", "correlation"] = 0
    assert claims.xie_without(tables).verdict == "fails"
    assert claims.memory_correlation(tables).verdict == "inconclusive"
