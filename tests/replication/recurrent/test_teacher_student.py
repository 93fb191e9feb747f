from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from scipy.stats import entropy

from neuropriors.errors import InputError
from neuropriors.replication.core.runs import Shard
from neuropriors.replication.experiments.recurrent.teacher_student import (
    claims,
    data,
    measure,
    panels,
    train,
)


@pytest.fixture(scope="module")
def paper(settings_of):
    return settings_of("teacher-student", "paper")


@pytest.fixture(scope="module")
def tables(paper):
    made = data.make(paper.data)
    return dict(zip(made["condition"], made["probability"], strict=True))


def steered(paper, table, count, seed=0, **changes):
    settings = paper.train.teachers.model_copy(update={"assigned_together": 30} | changes)
    return train.steered(table, count, settings, np.random.default_rng(seed))


@given(seed=st.integers(0, 1000), name=st.sampled_from(["independent", "corner-3", "correlated-3"]))
def test_replaying_the_inputs_through_each_teacher_gives_the_chosen_states(
    paper, tables, seed, name
):
    made = steered(paper, tables[name], 37, seed)
    for teacher, own in enumerate([slice(0, 2), slice(2, 4)]):
        w_rec, w_out, h = made.w_rec[own, own], made.w_out[teacher, own], np.zeros((37, 2))
        np.testing.assert_allclose(w_rec @ w_rec.T, np.eye(2), atol=1e-12)
        assert np.linalg.norm(w_out) == pytest.approx(1)
        for t in range(20):
            h = np.tanh(h @ w_rec.T + made.inputs[:, t, own])
            np.testing.assert_allclose(h, made.states[:, t, own], atol=1e-12)
            np.testing.assert_allclose(h @ w_out, made.outputs[:, t, teacher], atol=1e-12)


@pytest.mark.parametrize("rank", [1, 2, 3])
@pytest.mark.parametrize(("family", "corners"), [("corner", 2), ("correlated", 4)])
def test_generated_states_have_their_level_and_their_corners(paper, tables, family, corners, rank):
    states = steered(paper, tables[f"{family}-{rank}"], 1500).states / paper.train.teachers.reach
    pairs = states[..., :2].ravel(), states[..., 2:].ravel()
    counts = np.histogram2d(*pairs, bins=32, range=[(-1, 1)] * 2)[0]
    assert counts.sum() == states.size / 2
    measured = 1 - entropy(counts.ravel()) / (entropy(counts.sum(0)) + entropy(counts.sum(1)))
    assert measured == pytest.approx(paper.data.levels[rank - 1], abs=0.003)
    assert np.count_nonzero(counts[::31, ::31]) == corners


def test_the_correlated_family_keeps_all_sixteen_corners_of_the_four_units(paper, tables):
    states = steered(paper, tables["correlated-3"], 10_000).states.reshape(-1, 4)
    extreme = states[(abs(states) > 0.7 * paper.train.teachers.reach).all(axis=1)]
    assert len(np.unique(np.sign(extreme), axis=0)) == 16


@given(st.integers(0, 1000))
def test_the_assignment_needs_less_input_than_any_other(seed):
    drift, drives = np.random.default_rng(seed).normal(size=(2, 5, 4))
    least = min(permutations(range(5)), key=lambda order: ((drives[[*order]] - drift) ** 2).sum())
    assert tuple(train.assign(drift, drives, together=5)) == least


def test_the_conditions_of_a_seed_share_their_teachers(paper, tables):
    first, second = (steered(paper, tables[name], 3) for name in ("corner-1", "correlated-3"))
    assert (first.w_rec == second.w_rec).all() and (first.w_out == second.w_out).all()


def test_a_level_beyond_a_familys_reach_is_refused(paper):
    with pytest.raises(InputError, match="correlated family can't reach"):
        data.make(paper.data.model_copy(update={"levels": (0.4,)}))


@pytest.mark.parametrize(
    ("w_out", "score"), [([[1, 0], [0, -2]], 1), ([[1, -2], [1, 2]], 0), ([[3, 0], [-1, 0]], 0.5)]
)
def test_eq_117(w_out, score):
    assert measure.modularity(np.array(w_out)) == pytest.approx(score)


@pytest.mark.slow
def test_students_that_have_not_learned_are_marked(settings_of):
    smoke = settings_of("teacher-student", "smoke")
    made, runs = data.make(smoke.data), []
    for seed, steps in enumerate([5, 1500]):
        settings = smoke.train.model_copy(update={"steps": steps, "batch": 16})
        for group in smoke.groups():
            runs += train.train(settings, made, Shard(group, range(seed, seed + 1)))
    assert sorted(run.condition for run in runs) == sorted(2 * made["condition"].tolist())
    tables = measure.scores(smoke.measure, made, runs)
    scores = tables["scores"]
    assert (scores.learned == (scores.seed == 1)).all()
    last = tables["learning"].groupby(["condition", "seed"], sort=False).score.last()
    np.testing.assert_allclose(last, scores.score)
    assert claims.student_range(tables).verdict == "untested"
    figure = Figure()
    panels.fig3f(figure, tables)
    (crosses,) = (line for line in figure.axes[0].lines if line.get_marker() == "x")
    assert sorted(crosses.get_ydata()) == sorted(scores.score[scores.seed == 0])


@pytest.mark.parametrize(
    ("corner", "verdict"),
    [((0.3, 0.35, 0.4), "holds"), ((0.9, 0.92, 0.95), "fails"), ((0.3, 0.8, 0.9), "inconclusive")],
)
def test_the_claim_compares_the_families_seed_by_seed(corner, verdict):
    rows = [
        (seed, *row)
        for seed, score in enumerate(corner)
        for row in [("independent", 0, 0.9), ("corner", 0.05, score), ("correlated", 0.05, 0.8)]
    ]
    scores = pd.DataFrame(rows, columns=["seed", "manipulation", "multiinformation", "score"])
    assert claims.student_range({"scores": scores.assign(learned=True, r2=1)}).verdict == verdict


def made_up(fall=0.05, seeds=3, steps=60_000):
    """Seeds differ far more than correlation matters, but only at the highest level."""
    levels = [("independent", 0, 0), ("correlated", 0.025, 0.3), ("correlated", 0.075, fall)]
    levels += [("corner", 0.025, 0.4), ("corner", 0.075, 0.5)]
    scores = pd.DataFrame(
        {"seed": seed, "manipulation": name, "multiinformation": level, "score": start - drop}
        for seed, start in enumerate(np.linspace(0.6, 1, seeds))
        for name, level, drop in levels
    )
    return {"scores": scores.assign(learned=True), "learning": pd.DataFrame({"step": [steps]})}


@pytest.mark.parametrize(
    ("change", "verdict"), [({"fall": 0.15}, "fails"), ({"steps": 10_000}, "inconclusive")]
)
def test_correlated_students_are_compared_with_their_own_seed_once_trained(change, verdict):
    assert claims.student_correlated(made_up(**change)).verdict == verdict


@pytest.mark.parametrize("claim", [claims.student_range, claims.student_correlated])
def test_a_claim_survives_one_unsolved_run_in_a_hundred_and_fails_on_its_control(claim):
    tables = made_up(seeds=20)
    tables["scores"].loc[0, ["learned", "score"]] = False, np.nan
    assert claim(tables).verdict == "holds"
    assert claim(claim.claim.control.edit(tables)).verdict == "fails"
