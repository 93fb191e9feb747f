"""Each neuron's fit, against closed forms and plain least squares."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from scipy.signal import lfilter

from neuropriors.errors import InputError
from neuropriors.metrics.estimator import Blocked, Session, Variable, fit_tuning, summarise
from neuropriors.metrics.estimator.products import weighted_products


def grid(rng, trials=320):
    cells = rng.permutation(trials) % 16
    return {"a": cells // 4, "b": cells % 4}


def modular(rng, variables, pairs=15, depth=1.5):
    return rng.poisson(3 + depth * np.tile(np.column_stack(list(variables.values())), pairs))


def wandering(rng, shape, persistence=0.9):
    return lfilter([1], [1, -persistence], rng.normal(size=shape), axis=0)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_variances_are_those_of_an_analysis_of_variance(rng):
    variables = grid(rng)
    a, b = variables.values()
    y = a + 0.3 * a * b + rng.normal(size=320)
    cells = np.array([[y[(a == i) & (b == j)].mean() for j in range(4)] for i in range(4)])
    main = np.array([cells.mean(axis=1).var(), cells.mean(axis=0).var()])
    noise = (y - cells[a, b]).var() / (320 - 16)
    expected = np.append(main, cells.var() - main.sum()) - noise * np.array([3, 3, 9])
    found = fit_tuning(Session(y[:, None], variables), order="none")
    assert found.variances[0] == approx(expected / y.var())


def test_weights_and_their_errors_are_those_of_a_regression(rng):
    variables = grid(rng)
    y = 0.5 * variables["a"] - 0.2 * variables["b"] + rng.normal(size=320)
    found = fit_tuning(Session(y[:, None], variables), order="none")
    assert found.weights[0] == approx([stats.pearsonr(x, y)[0] for x in variables.values()])
    assert found.weight_errors[0] == approx(1 / y.std() / np.sqrt(320), rel=0.1)


def test_standard_errors_are_the_spread_over_repeats(rng):
    variables = grid(rng)
    y = 0.4 * variables["a"][:, None] + rng.normal(size=(320, 600))
    found = fit_tuning(Session(y, variables))
    typical = np.sqrt((found.variance_errors**2).mean(axis=0))
    assert typical == approx(found.variances.std(axis=0), rel=0.35)


def test_weighted_products_are_unbiased_under_correlated_noise(rng):
    truth, credit = np.array([2.0, -1.0, 1.5]), np.array([[1, 0, 0.5], [0, 1, 0.5]])
    covariance = np.array([[1.0, 0.6, 0.0], [0.6, 2.0, -0.3], [0.0, -0.3, 0.5]])
    draws = rng.multivariate_normal(truth, covariance, 40_000)
    stacked = np.tile(covariance, (len(draws), 1, 1))
    products, weights = weighted_products(draws, stacked, credit, np.zeros((len(draws), 2, 2)))
    variances = credit @ truth**2
    expected = weights[:, 0].mean() * np.outer(variances, variances)
    errors = products.std(axis=0) / np.sqrt(len(draws))
    assert (np.abs(products.mean(axis=0) - expected) < 3 * errors).all()
    assert (errors < 0.06 * expected).all()


@pytest.mark.parametrize(
    "case", ["spikes", "sparse spikes", "heavy tails", "autocorrelated", "drift in blocks"]
)
def test_untuned_neurons_have_few_small_p_values(case, rng):
    shape, variables = (320, 500), {k: rng.choice(4, 320, p=[0.7, 0.2, 0.07, 0.03]) for k in "ab"}
    if case == "autocorrelated":
        variables = dict(zip("ab", wandering(rng, (320, 2)).T, strict=True))
    if case == "drift in blocks":
        variables["a"] = np.concatenate([rng.permutation(4) for _ in range(4)]).repeat(20)
    y = {
        "spikes": lambda: rng.poisson(5, shape),
        "sparse spikes": lambda: rng.poisson(0.05, shape),
        "heavy tails": lambda: rng.lognormal(0, 1.5, shape),
    }.get(case, lambda: wandering(rng, shape))()
    found = fit_tuning(Session(y, variables))
    assert (found.p_values < 0.05).mean() < 0.075
    assert summarise(found).score is None


def test_the_tuned_neurons_are_benjamini_and_hochbergs(rng):
    variables = grid(rng)
    found = fit_tuning(Session(modular(rng, variables, 50, depth=0.35), variables))
    assert 10 < found.is_tuned.sum() < 90
    assert np.array_equal(found.is_tuned, stats.false_discovery_control(found.p_values) <= 0.01)


def test_tuning_curves_follow_a_place_field_and_a_heading(rng):
    def field(xy):
        return 1 + 5 * np.exp(-((xy - 0.4) ** 2).sum(axis=1) / 0.1)

    xy, heading = rng.random((2000, 2)), rng.uniform(-180, 180, 2000)
    y = np.column_stack([field(xy), 3 + np.cos(np.radians(heading - 100))])
    variables = {"place": xy, "heading": Variable(heading, period=360)}
    found = fit_tuning(Session(y + 0.1 * rng.normal(size=y.shape), variables))
    points, curves = found.tuning_curves("place")
    assert np.nanmean(np.abs(curves[0] - field(points))) < 0.05
    points, curves = found.tuning_curves("heading")
    assert curves[1] == approx(3 + np.cos(np.radians(points[:, 0] - 100)), abs=0.05)
    assert np.isnan(found.weights).all()


def test_a_curve_of_text_is_its_levels_means():
    shape, colour = np.array([["o", "x", "+"] * 4, ["red", "blue"] * 6])
    y = 10.0 * (shape == "x") + 1
    found = fit_tuning(Session(y[:, None], {"shape": shape, "colour": colour}))
    levels, curves = found.tuning_curves("shape")
    assert dict(zip(levels[:, 0], curves[0], strict=True)) == approx({"+": 1, "o": 1, "x": 11})


def test_types_gains_names_and_the_order_of_neurons_and_variables_change_nothing(rng):
    variables = grid(rng)
    y = modular(rng, variables, depth=0.6) + modular(rng, variables, depth=0.3)[:, ::-1]
    renamed = {"b": variables["b"], "a": np.array(list("zwyx"))[variables["a"]]}
    changed = (y * rng.uniform(0.01, 1000, 30) + 1e4)[:, ::-1]
    one = summarise(fit_tuning(Session(y.astype(np.uint8), variables)))
    other = summarise(fit_tuning(Session(changed, renamed)))
    assert (other.score, *other.interval) == approx((one.score, *one.interval), abs=1e-4)
    assert other.rotated == approx(one.rotated, abs=0.03)


def test_padding_sessions_with_nan_changes_nothing(rng):
    tasks = [grid(rng, 160), grid(rng, 200)]
    counts = [modular(rng, task, 4, depth=0.8) for task in tasks]
    padded = np.full((360, 16), np.nan)
    padded[:160, :8], padded[160:, 8:] = counts
    joined = {name: np.concatenate([task[name] for task in tasks]) for name in "ab"}
    together = fit_tuning(Session(padded, joined), sessions=np.arange(16) // 8)
    apart = fit_tuning([Session(*each) for each in zip(counts, tasks, strict=True)])
    assert together.samples.tolist() == [160] * 8 + [200] * 8
    assert summarise(together).interval == approx(summarise(apart).interval)


def test_a_sample_with_a_missing_variable_is_dropped(rng):
    variables = grid(rng)
    y, text = modular(rng, variables, 2), pd.Series(variables["b"]).astype("string")
    text[1] = None
    holed = {"a": np.where(np.arange(320) == 0, np.nan, variables["a"]), "b": text}
    dropped = fit_tuning(Session(y[2:], {name: v[2:] for name, v in variables.items()}))
    assert fit_tuning(Session(y, holed)).variances == approx(dropped.variances)


def test_each_neuron_left_out_has_a_reason(rng):
    variables, speed = grid(rng), rng.random(320)
    y = np.zeros((320, 6))
    y[:3, 1], y[:, 2], y[:, 3], y[:, 4:] = 1, np.nan, 2 * speed, modular(rng, variables, 1)
    y[variables["a"] > 0, 4] = np.nan
    assert fit_tuning(Session(y, variables, {"speed": speed})).status.tolist() == [
        "constant",
        "nearly constant",
        "too few trials",
        "follows the covariates alone",
        "a variable doesn't vary on its own",
        "used",
    ]


def test_a_burst_in_a_condition_of_one_trial_is_not_tuning(rng):
    variables = grid(rng)
    is_corner = (variables["a"] == 3) & (variables["b"] == 3)
    rows = np.flatnonzero(~is_corner | (is_corner.cumsum() == 1))
    y = rng.poisson(0.1, (320, 20)) + 30 * is_corner[:, None]
    found = fit_tuning(Session(y[rows], {name: v[rows] for name, v in variables.items()}))
    assert not found.is_tuned.any() and summarise(found).score is None


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda a, b: {"a": a, "b": 0 * b}, "'b' takes only one value"),
        (lambda a, b: {"a": a, "b": ["x"] * 320}, "'b' takes only one value"),
        (lambda a, b: {"a": a, "b": b, "side": a // 2}, "'side' is determined"),
        (lambda a, b: {"a": a + np.sin(np.arange(320)) / 20, "b": b, "c": a}, "is determined"),
        (lambda a, b: {"a": a}, "at least two"),
        (lambda a, b: {"a": a, "b": b[1:]}, r"shape \(319,\)"),
        (lambda a, b: {"a": a, "b": np.where(b, b, np.inf)}, "infinite"),
        (lambda a, b: {"a": a, "b": b * np.nan}, "Every sample has a missing value"),
        (lambda a, b: {"a": a, "b": np.arange(320).astype(str)}, "too few"),
    ],
)
def test_a_design_that_cannot_be_fitted_is_refused(change, message, rng):
    with pytest.raises(InputError, match=message):
        fit_tuning(Session(rng.poisson(5, (320, 3)), change(**grid(rng))))


def test_a_blank_that_two_variables_share_is_credited_to_neither(rng):
    a, b = rng.integers(1, 4, (2, 400)) * (rng.random(400) < 0.8)
    y = np.column_stack([a == 1, a == 2, b == 1, b == 3]) + 5 * (a == 0)[:, None]
    assert summarise(fit_tuning(Session(y, {"a": a, "b": b}))).score == approx(1)


@pytest.mark.parametrize("levels", [2, 4, 20])
def test_a_sorted_table_is_refused_until_it_is_called_interleaved(levels, rng):
    variables = {"a": rng.integers(levels, size=400), "b": rng.integers(3, size=400)}
    y = modular(rng, variables) + 0.2 * wandering(rng, (400, 30), 0.99)
    order = np.lexsort((variables["b"], variables["a"]))
    table = Session(y[order], {name: values[order] for name, values in variables.items()})
    with pytest.raises(Blocked, match=r"'a'.*`interleaved=True`"):
        fit_tuning(table)
    assert summarise(fit_tuning(table, order="interleaved")).score > 0.95


@pytest.mark.parametrize("is_blocked", [True, False])
def test_interleaved_is_refused_where_noise_and_a_variable_carry_over(is_blocked, rng):
    slow = np.arange(320) // 80 if is_blocked else wandering(rng, 320)
    recording = Session(wandering(rng, (320, 20)), grid(rng) | {"a": slow})
    with pytest.raises(InputError, match="contradicts `interleaved=True`"):
        fit_tuning(recording, order="interleaved")


def test_conditions_may_come_in_a_fixed_cycle(rng):
    cycle = {"a": np.arange(320) // 4 % 4, "b": np.arange(320) % 4}
    assert fit_tuning(Session(modular(rng, cycle), cycle)).is_tuned.all()


def test_one_blocked_session_is_left_out_alone(rng):
    tasks = [grid(rng), grid(rng) | {"a": np.arange(320) // 80}]
    found = fit_tuning([Session(modular(rng, task, 1), task) for task in tasks])
    assert found.status.tolist() == ["used"] * 2 + [Blocked.status] * 2


def test_neurons_fitted_in_chunks_are_as_in_one(monkeypatch, rng):
    variables = grid(rng)
    recording = Session(modular(rng, variables), variables)
    whole = fit_tuning(recording)
    monkeypatch.setattr("neuropriors.metrics.estimator.fit.CHUNK", 1)
    assert fit_tuning(recording).products == approx(whole.products)


def test_a_level_with_one_trial_costs_the_others_no_power(rng):
    variables = {name: values // 2 for name, values in grid(rng).items()}
    y = modular(rng, variables)
    variables["b"][7] = 2
    found = fit_tuning(Session(y, variables))
    assert found.is_tuned.all() and (found.samples == 319).all()
