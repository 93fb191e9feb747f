from math import e, pi

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from pydantic import ValidationError

from neuropriors.errors import InputError
from neuropriors.replication.core.runs import Run, Shard
from neuropriors.replication.experiments.recurrent.frequency import (
    KINDS,
    claims,
    data,
    measure,
    panels,
)
from neuropriors.replication.experiments.recurrent.frequency.train import train


@pytest.fixture(scope="module")
def paper(settings_of):
    return settings_of("frequency", "paper")


def changed(settings, **values):
    return type(settings)(**settings.model_dump() | values)


def test_each_pair_is_of_its_kind_and_only_harmonics_should_mix(paper):
    pairs = measure.describe_pairs(data.make(paper.data)).query("not example")
    assert pairs.kind.value_counts().to_dict() == dict.fromkeys(KINDS, 10)
    irrational, rational, harmonic = (pairs[pairs.kind == kind] for kind in KINDS)
    assert irrational.omega_1.between(pi / 2, 4 * pi).all()
    assert irrational.omega_2.between(1, 10**0.5).all()
    assert (rational.omega_2 % rational.omega_1 != 0).all() and (rational.omega_2 % 1 == 0).all()
    assert (harmonic.omega_2 == 2 * harmonic.omega_1).all()
    np.testing.assert_allclose(pairs.ratio, np.where(pairs.kind == "harmonic", 16 / 7, 1), 1e-4)


@pytest.mark.parametrize(
    ("pair", "ratio"), [((0.7, 2.1), 1.374), ((2 * pi, pi), 2.286), ((pi, e), 1)]
)
def test_a_ratio_depends_only_on_the_quotient(pair, ratio):
    assert measure.exact_ratio(*pair) == pytest.approx(ratio, abs=1e-3)


@pytest.mark.parametrize(
    ("pair", "reason"),
    [((2, 32), "Nyquist"), ((5, 5.3), "too close"), ((4, 4), "too close"), ((0.2, 5), "a cycle")],
)
def test_a_pair_that_the_sequence_cannot_carry_is_refused(paper, pair, reason):
    with pytest.raises(ValidationError, match=reason):
        changed(paper.data, examples=dict.fromkeys(KINDS, pair))


def test_a_window_that_does_not_suit_the_spectrum_is_refused(paper):
    with pytest.raises(ValidationError, match=r"window must be from 0\.0785"):
        changed(paper, data=changed(paper.data, length=400))


@given(st.integers(0, 10_000), st.sampled_from(KINDS))
def test_draws_are_repeated_until_a_short_coarse_sequence_can_carry_them(paper, seed, kind):
    coarse = changed(paper.data, time_step=0.4, length=20, least_gap=0)
    low, high = sorted(data.draw(kind, coarse, np.random.default_rng(seed)))
    assert high < pi / 0.4 and high - low >= 4 * pi / 8


def test_settings_that_admit_no_pair_are_refused(paper):
    with pytest.raises(InputError, match="least_gap"):
        data.make(changed(paper.data, least_gap=50))


def test_a_pulse_begins_each_cycle(paper):
    trains = data.pulses(np.array([[2 * pi, 3.0]]), paper.data)[0].T
    assert set(trains.ravel()) == {0, 1}
    assert np.flatnonzero(trains[0]).tolist() == list(range(0, 200, 10))
    assert np.flatnonzero(trains[1]).tolist() == [int(2 * pi * n / 0.3) for n in range(10)]


def test_the_relu_network_is_cued_at_half_the_sum_and_half_the_difference(paper):
    made = data.make(changed(paper.data, examples=dict.fromkeys(KINDS, (pi, 3 * pi))))
    assert made["linear_inputs"][-1].sum(axis=0).tolist() == [10, 30]
    assert made["relu_inputs"][-1].sum(axis=0).tolist() == [20, 10]


def test_both_aggregations_on_a_code_whose_spectrum_is_known():
    time, omegas = np.arange(200) / 10, np.array([pi, 2 * pi])
    first, second, other = np.cos(np.outer([pi, 2 * pi, 5 * pi], time))
    quiet, constant = 0.01 * (first + second), np.ones(200)
    activity = np.column_stack([1 + first, 3 * first + second + 4 * other, quiet, constant])
    neurons = measure.tuning(activity, time, omegas, window=0.2)
    np.testing.assert_allclose(neurons.share_1, [1, 3 / 8, 1 / 2, 0], atol=1e-9)
    # Eq. 108 averages the two active neurons. The authors' form lets the quiet one count too.
    expected = {"score": (1 + 0.5) / 2, "pooled_score": 2 * (1 + 3 / 8 + 1 / 2) / 2.5 - 1}
    assert measure.modularity(neurons) == pytest.approx(expected)


@pytest.mark.slow
def test_a_linear_network_learns_to_separate_a_rational_pair_and_to_mix_a_harmonic(paper):
    made = data.make(changed(paper.data, pairs=1))
    made = {name: array if name == "time" else array[-2:] for name, array in made.items()}
    runs = train(
        changed(paper.train.linear, steps=10_000, lr=0.004), made, Shard("linear", range(1))
    )
    rational, harmonic = measure.scores(paper.measure, made, runs)["scores"].itertuples()
    assert rational.solved and harmonic.solved
    assert rational.score > 0.8 > 0.6 > harmonic.score


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
def test_diverged_networks_are_recorded_and_counted_on_the_panel(paper):
    made = data.make(changed(paper.data, pairs=2))
    runs = train(changed(paper.train.linear, steps=3, lr=1), made, Shard("linear", range(1)))
    assert all(run.failed for run in runs)
    perfect = [{"activity": waves, "outputs": waves} for waves in made["targets"]]
    runs += [
        Run(f"relu/{pair}", 0, code, labels={"network": "relu", "pair": pair})
        for pair, code in zip(made["pair"], perfect, strict=True)
    ]
    tables = {**measure.scores(paper.measure, made, runs), **measure.pairs(made)}
    assert tables["scores"].query("failed").score.isna().all()
    assert claims.linear_frequency.judge(tables).verdict == "untested"
    summary, examples = Figure().subfigures(2)
    panels.fig3d(summary, tables)
    panels.fig3b(examples, tables)
    assert [text.get_text() for axes in examples.axes for text in axes.texts] == ["diverged"] * 3


def made_up(means=(0.9, 0.9, 0.3), pairs=10):
    rows = [
        {"kind": kind, "pair": n, "network": network, "score": mean + n % 3 / 100}
        for kind, mean in zip(KINDS, means, strict=True)
        for n in range(pairs)
        for network in ("linear", "relu")
    ]
    scores = pd.DataFrame(rows).assign(example=False, solved=True)
    return {"scores": scores.assign(pooled_score=scores.score)}


@pytest.mark.parametrize(
    ("means", "verdict"), [((0.9, 0.1, 0.3), "fails"), ((0.3, 0.9, 0.3), "inconclusive")]
)
def test_the_claim_needs_both_kinds_above_harmonics(means, verdict):
    assert claims.relu_frequency.judge(made_up(means)).verdict == verdict


@pytest.mark.parametrize("claim", [claims.linear_frequency, claims.relu_frequency])
def test_a_claim_survives_one_unsolved_run_in_a_hundred_and_fails_on_its_control(claim):
    tables = made_up(pairs=100)
    lost = tables["scores"].pair == 0
    tables["scores"].loc[lost, ["solved", "score", "pooled_score"]] = False, np.nan, np.nan
    assert claim.judge(tables).verdict == "holds"
    assert claim.judge(claim.claim.control.edit(tables)).verdict == "fails"
