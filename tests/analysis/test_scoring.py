import numpy as np
import pandas as pd
import pytest
from pytest import approx

from neuropriors import load, measure, predict
from neuropriors.analysis.methods import methods_text
from neuropriors.errors import InputError

XY, PURE, EVEN = ["x", "y"], [(1, 0), (0, -1)], [(1, 1), (1, -1)]
OPTIMAL = [*PURE, (-1, 1)]  # on the triangle


@pytest.fixture(scope="module")
def areas(record):
    kinds = {"weak": (PURE, 2), "PFC": (EVEN, 9), "V1": (PURE, 9), "none": (PURE, 0)}
    made = [record("full", weights, 10, modulation=depth) for weights, depth in kinds.values()]
    order = np.random.default_rng(0).permutation(80)
    counts, labels = np.hstack([counts for _, counts in made]), np.repeat(list(kinds), 20)
    return measure(made[0][0], XY, counts[:, order], by=labels[order]), labels[order]


def sessions(record, codes, each=8):
    """A long table with a session for each of `codes`."""
    tables = []
    for day, weights in enumerate(codes):
        trials, counts = record("full", weights, each, repeats=10, modulation=9, seed=day)
        tables.append(trials.join(pd.DataFrame(counts)).melt(XY, var_name="unit").assign(day=day))
    return pd.concat(tables, ignore_index=True)


def test_each_neuron_keeps_its_place_and_its_group(areas):
    found, labels = areas
    table = found.neuron_table()
    assert table["neuron"].tolist() == list(map(str, range(80)))
    assert table["group"].tolist() == labels.tolist()
    used = table.query("status == 'used'")["group"].value_counts()
    assert used.to_dict() == {"weak": 20, "PFC": 20, "V1": 20}
    assert (found.neurons_used, found.neurons_left_out) == (60, {"no detectable tuning": 20})


def test_signal_is_the_variance_of_the_rate_over_its_mean(record):
    trials, counts = record("triangle", [(-1, 1)], repeats=100, modulation=6)
    rate = 2 + 2 * (trials.y - trials.x)
    signal = measure(trials, XY, counts).neuron_table()["signal"].mean()
    assert signal == approx(rate.var() / rate.mean(), rel=0.1)


def test_only_groups_that_differ_are_said_to(areas):
    pairs = {frozenset(each["groups"]): each for each in areas[0].comparisons}
    assert len(pairs) == 3
    different, same = pairs[frozenset(["V1", "PFC"])], pairs[frozenset(["V1", "weak"])]
    assert different["interval"][0] > 0.5 and different["p_value"] < 0.001
    assert same["interval"][0] < 0 < same["interval"][1] and same["p_value"] > 0.05


def test_a_groups_gap_allows_for_the_number_of_groups(areas):
    group = areas[0].groups["PFC"]
    assert group.theory["gap"] == approx(group.score - 1)
    assert group.theory["gap_interval"][1] > group.interval[1] - 1 + 0.01


@pytest.mark.parametrize(("areas", "doubted"), [("AB", True), ("ABAB", False)])
def test_groups_that_differ_are_doubted_if_one_rests_on_one_session(record, areas, doubted):
    table = sessions(record, [PURE if area == "A" else EVEN for area in areas])
    table["area"] = np.array(list(areas))[table["day"]]
    found = measure(table, XY, long=("unit", "value"), by="area", session="day")
    assert found.comparisons[0]["p_value"] < 0.05
    assert any("between sessions could explain" in note for note in found.notes) is doubted


def test_animals_that_differ_widen_the_interval(record):
    table = sessions(record, [PURE] * 3 + [[*PURE, *EVEN]] * 3 + [[*PURE * 3, *EVEN]] * 3, each=3)
    options = {"long": ("unit", "value"), "session": "day"}
    table["rat"] = table["day"] // 3
    pooled, nested = (measure(table, XY, animal=animal, **options) for animal in (None, "rat"))
    assert (pooled.interval_over, nested.interval_over) == ("sessions", "animals")
    assert pooled.score == nested.score
    assert np.ptp(nested.interval) > 1.5 * np.ptp(pooled.interval)


@pytest.mark.parametrize("same_neurons", [True, False])
def test_each_task_is_held_against_its_own_design(record, same_neurons):
    (full, first), (cut, second) = record("full", PURE, 45), record("triangle", OPTIMAL, 30)
    trials = pd.concat([full.assign(task="full"), cut.assign(task="cut")], ignore_index=True)
    if same_neurons:
        found = measure(trials, XY, np.vstack([first, second + 3]), task="task")
    else:
        tables = [own.reset_index(drop=True) for _, own in trials.groupby("task", sort=False)]
        found = measure(tables, XY, [first, second], task="task")
    assert found.theory["finding"] is None
    assert [each.prediction["verdict"] for each in found.tasks.values()] == ["mixed", "modular"]
    assert {each.theory["finding"] for each in found.tasks.values()} == {"as predicted"}
    (pair,) = found.task_comparisons
    assert (pair["tasks"], pair["paired"]) == (("cut", "full"), same_neurons)
    assert (pair["difference"], pair["predicted"]) == approx((-1 / 3, -0.3), abs=0.06)
    assert pair["p_value"] < 0.001
    assert found.to_frame()["task"].tolist() == ["cut", "full"]


@pytest.mark.slow
@pytest.mark.parametrize("layout", ["tasks", "tasks in time", "groups"])
def test_populations_that_differ_only_in_their_number_of_trials_are_not_said_to_differ(layout):
    """The strong neurons are pure and the weak ones mixed, so few trials give a higher score."""
    rng = np.random.default_rng(0)
    trials = pd.DataFrame(rng.integers(2, size=(4200, 2)), columns=XY)
    weights = np.repeat([[2, 0], [0, 2], [0.2, 0.2]], [20, 20, 80], axis=0)
    activity = trials.to_numpy() @ weights.T + rng.normal(size=(4200, 120))
    trials = trials.assign(size=np.where(trials.index < 200, "few", "many"), t=trials.index / 10)
    if layout == "groups":
        found = measure(trials, XY, activity, session="size", by="session")
        scores, (pair,) = found.groups, found.comparisons
    else:
        found = measure(trials, XY, activity, task="size", time="t" if "time" in layout else None)
        scores, (pair,) = found.tasks, found.task_comparisons
    assert scores["few"].interval[0] > scores["many"].interval[1]
    assert pair["interval"][0] < 0 < pair["interval"][1] and abs(pair["difference"]) < 0.1
    assert any("a subset that matches" in note for note in found.notes)


def test_pure_neurons_that_swap_variables_between_tasks_are_never_called_mixed(record):
    (first, one), (second, other) = record("full", PURE), record("full", PURE[::-1], seed=1)
    trials = pd.concat([first.assign(task="A"), second.assign(task="B")], ignore_index=True)
    other[:, 0] = one[:, 1] = one[:, 2] = other[:, 2] = 1
    found = measure(trials, XY, np.vstack([one, other]), task="task")
    assert (found.score, found.interval, found.segregation, found.additive_score) == (None,) * 4
    assert (found.neurons_used, found.neurons_left_out) == (49, {"constant": 1})
    assert found.to_frame()["score"].tolist() == approx([1, 1], abs=0.05)
    preferred = found.neuron_table().set_index(["neuron", "task"])["preferred"]
    assert preferred["3"].to_dict() == {"A": "x", "B": "y"}
    with pytest.raises(InputError, match=r"tasks\['A'\]"):
        found.plot_variances()


def test_a_trial_without_a_task_is_counted_as_dropped(record):
    trials, counts = record("full", PURE, 5)
    found = load(trials.assign(task=["a", "b", "c", None] * 100), XY, counts).measure(task="task")
    assert (found.rows_used, found.rows_dropped, list(found.tasks)) == (300, 100, ["a", "b", "c"])


def test_each_task_counts_its_own_rows_of_a_long_table(record):
    table = sessions(record, [PURE, PURE * 3], each=2)
    table["task"] = np.where(table["day"], "many", "few")
    found = measure(table, XY, long=("unit", "value"), session="day", task="task")
    rows = {name: each.rows_used for name, each in found.tasks.items()}
    assert rows == table["task"].value_counts().to_dict()
    assert found.trials_per_neuron == (160, 160)


def test_a_forecast_that_lacks_a_task_does_not_stand_in_for_it(record):
    trials, counts = record("full", PURE, 5)
    others = predict(trials.assign(task=["a", "c"] * 200), XY, task="task")
    with pytest.raises(InputError, match="In the task 'b': `design` has no such task"):
        measure(trials.assign(task=["a", "b"] * 200), XY, counts, task="task", design=others)


def test_windows_hold_together_and_a_change_is_found(record):
    trials, modular = record("full", PURE, 15)
    mixed, silent = record("full", EVEN, 15)[1], record("full", PURE, 15, modulation=0)[1]

    def over(*steps):
        window = {"bin_width": 1, "window": (0, len(steps)), "step": 1}
        return measure(trials, XY, np.dstack(steps), axes=["trials", "neurons", "time"], **window)

    changing = over(silent, modular, mixed)
    scores = [each["score"] for each in changing.windows]
    assert scores == [None, approx(1, abs=0.1), approx(0, abs=0.1)]
    assert changing.change_p < 0.001
    assert changing.windows[1]["interval"][0] < measure(trials, XY, modular).interval[0]
    assert over(modular, modular[:, ::-1]).change_p > 0.05


def test_a_curved_covariate_is_not_tuning(record):
    trials, rng = record("full", PURE)[0], np.random.default_rng(0)
    trials["speed"] = trials.x + trials.y + rng.normal(size=len(trials))
    counts = rng.poisson(2 + trials[["speed"]].to_numpy() ** 2 / 4, (len(trials), 30))
    assert measure(trials, XY, counts).score is not None
    assert measure(trials, XY, counts, covariates=["speed"]).score is None


@pytest.mark.parametrize("place", [["place=u,v"], {"place": ["u", "v"]}])
def test_a_covariate_of_several_columns_is_one_surface(record, place):
    trials, rng = record("full", PURE, repeats=60)[0], np.random.default_rng(0)
    trials[["u", "v"]] = trials[XY].to_numpy() - 1.5 + rng.normal(size=(len(trials), 2))
    # Neither column alone says anything of a saddle.
    saddle = rng.normal((trials.u * trials.v).to_numpy()[:, None], 3, (len(trials), 30))
    wide = trials.join(pd.DataFrame(saddle).add_prefix("n"))
    assert measure(wide, XY, covariates=["u", "v"]).score is not None
    found = measure(wide, XY, covariates=place)
    assert (found.score, found.neurons_total) == (None, 30)
    assert "the covariate place," in methods_text(found).replace(" and", ",")


def test_versus_takes_a_variable_of_several_columns():
    rng = np.random.default_rng(0)
    trials = pd.DataFrame(rng.integers(3, size=(600, 3)), columns=[*XY, "z"])
    trials = trials.assign(plus=trials.x + trials.z, less=trials.x - trials.z)
    counts = rng.poisson(2 + 4 * np.tile(trials[["x", "z"]], 15))
    found = measure(trials, ["place=x,y", "z"], counts, versus=["other=plus,y", "less"]).alignment
    assert (found["aligned_with"], found["versus"]["names"]) == ("variables", ["other", "less"])


def test_blocks_get_no_score_and_a_sorted_table_a_question(record):
    trials, counts = record("full", PURE)
    blocks, by_condition = (trials.sort_values(by, kind="stable") for by in ("x", XY))
    found = measure(blocks.reset_index(drop=True), XY, counts[blocks.index])
    assert (found.score, found.drift, found.theory["finding"]) == (None, "confounded", "unresolved")
    arguments = by_condition.reset_index(drop=True), XY, counts[by_condition.index]
    with pytest.raises(InputError, match="`interleaved=True`"):
        measure(*arguments)
    assert measure(*arguments, interleaved=True).score == approx(1, abs=0.05)


def test_clipped_values_are_reported(record):
    trials, counts = record("full", PURE, 5)
    counts[7, :3] = 5000
    found, line = measure(trials, XY, counts), "clipped: 3, in 3 of the neurons."
    assert line in found.notes[-1] and line in methods_text(found)


def test_cinfom_comes_only_when_asked(record, monkeypatch):
    monkeypatch.setattr("neuropriors.metrics.recorded.SHUFFLED_NEURONS", 6)
    trials, counts = record("full", PURE, 3, modulation=30)
    assert measure(trials, XY, counts).cinfom is None
    found = measure(trials, XY, counts, cinfom=True)
    assert found.cinfom > 0.8 > found.cinfom_shuffled


@pytest.mark.parametrize(("weights", "winner"), [(PURE, "variables"), (EVEN, "versus")])
def test_the_neurons_align_with_the_set_that_they_follow(record, weights, winner):
    trials, counts = record("full", weights, 15)
    trials = trials.assign(less=trials.x - trials.y, plus=trials.x + trials.y)
    found = measure(trials, XY, counts, versus=["less", "plus"]).alignment
    assert found["aligned_with"] == winner
    assert found[winner]["alignment"] == approx(1, abs=0.1)
    assert [found[name]["verdict"] for name in ("variables", "versus")] == ["modular", "mixed"]
    # The best code for a diamond lies along its sides, which are x and y again.
    assert found["versus"]["expected"] == approx({"variables": 1, "versus": -1}, abs=0.1)


def test_untuned_neurons_are_not_said_to_align_equally(record):
    trials, counts = record("full", PURE, 5, modulation=0)
    trials = trials.assign(less=trials.x - trials.y, plus=trials.x + trials.y)
    found = measure(trials, XY, counts, versus=["less", "plus"]).alignment
    assert found["aligned_with"] is None and "for want of a score" in found["summary"]


def test_random_neurons_align_with_neither_set_although_one_is_correlated(record, designs):
    angles = np.linspace(0, np.pi, 80, endpoint=False)
    whiten = np.linalg.inv(np.linalg.cholesky(designs.band.cov()))
    trials, counts = record("band", np.column_stack([np.cos(angles), np.sin(angles)]) @ whiten, 1)
    trials = trials.assign(less=trials.x - trials.y, plus=trials.x + trials.y)
    assert measure(trials, XY, counts, versus=["less", "plus"]).alignment["aligned_with"] is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"versus": ["x"]}, "`versus` needs 2"),
        ({"task": "one"}, "2 to 20 values"),
        ({"task": "x"}, "In the task '0': 'x' takes only one value"),
        ({"examples": ["51"]}, "No neuron is called '51'"),
    ],
)
def test_a_bad_option_is_refused(record, options, message):
    trials, counts = record("full", PURE)
    with pytest.raises(InputError, match=message):
        measure(trials.assign(one=1), XY, counts, **options)


def test_neurons_that_could_not_be_tested_are_not_called_untuned(record):
    table = sessions(record, [PURE] * 2)
    first, second = (own for _, own in table.groupby("day"))
    table = pd.concat([first, second.sort_values(["unit", "x"], kind="stable")], ignore_index=True)
    found = measure(table, XY, long=("unit", "value"), session="day")
    assert (found.neurons_used, found.neurons_total, found.interval_over) == (16, 32, "neurons")
    assert any("16 of the neurons" in note and "drift" in note for note in found.notes)
    assert "16 of 32 neurons are tuned (16 could be tested)" in methods_text(found)


@pytest.mark.parametrize("are_labels", [True, False])
def test_tuning_that_a_smooth_curve_misses_gets_a_value_for_each_level(are_labels):
    rng = np.random.default_rng(0)
    trials = pd.DataFrame({"x": rng.integers(24, size=480), "y": rng.integers(2, size=480)})
    curves = np.tile(np.linspace(-1.7, 1.7, 24)[:, None], 30)
    curves = rng.permuted(curves, axis=0) if are_labels else curves
    counts = rng.poisson(6 + 2 * curves[trials.x] + 4 * trials[["y"]].to_numpy())
    found = measure(trials, XY, counts)
    assert found.score == approx(0, abs=0.05)  # every neuron is evenly mixed
    assert any("`categorical`" in note for note in found.notes) == are_labels
