"""Wide and long tables: their neurons, their sessions, and the order of their trials."""

import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from neuropriors.errors import InputError

LONG = {"long": ("unit", "count")}
NAMES = ["n0", "n1", "n2", "n3"]


@pytest.fixture
def wide(lab):
    counts = pd.DataFrame(lab.binned.sum(axis=2), columns=NAMES)
    return lab.trials[["a", "b"]].assign(trial=range(24)).join(counts)


@pytest.fixture
def long(wide):
    return melted(wide)


def melted(wide):
    others = [name for name in wide if name not in NAMES]
    return wide.melt(others, var_name="unit", value_name="count").dropna(subset="count")


def noise(trials=120, neurons=30, mean=5, levels=2, seed=0):
    """A wide table of untuned neurons, without trial numbers."""
    rng = np.random.default_rng(seed)
    counts = pd.DataFrame(rng.poisson(mean, (trials, neurons))).add_prefix("unit_")
    return counts.assign(a=rng.integers(levels, size=trials), b=rng.integers(levels, size=trials))


def offers(option):
    return pytest.raises(InputError, match=re.escape(f"`{option}`"))


@pytest.mark.parametrize(
    ("neurons", "others"),
    [
        ("unit_0 unit_1", "pupil2 rt choice"),
        ("0 1 2", "speed"),
        ("s1_01A s1_01B s2_07A", "rep block"),
        ("V1_0 V1_1 V1_2 V1_3", "rt"),
    ],
)
def test_one_plain_family_of_columns_needs_no_option(read, neurons, others):
    names = [*neurons.split(), *others.split()]
    table = noise(neurons=len(names)).set_axis([*names, "a", "b"], axis=1).assign(note="fine")
    assert list(read(table).neurons.index) == neurons.split()


@pytest.mark.parametrize(
    ("names", "pattern", "count"),
    [
        ("unit_0 unit_1 unit_2 lick1 lick2", "unit_*", 3),
        ("VB01 VB02 AVAL AVAR", "VB*", 2),
        ("AVAL AVAR RIML", "AVAL", 1),
        ("V1_0 V1_1 PFC_0 PFC_1", "V*", 2),
        ("u0_count u1_count u0_base u1_base", "u*_count", 2),
        ("n1 n2 n3 nose lick1 lick2", "n[0-9]*", 3),
    ],
)
def test_other_columns_are_asked_about(read, names, pattern, count):
    names = names.split()
    table = noise(neurons=len(names)).set_axis([*names, "a", "b"], axis=1)
    table = table.assign(trial=range(120), note="fine")
    with offers(f"neurons={[pattern]}"):
        read(table)
    assert list(read(table, neurons=pattern).neurons.index) == names[:count]
    assert list(read(table, neurons="*").neurons.index) == names


def test_a_neuron_whose_numbers_can_not_be_read_is_not_left_out(read, wide):
    with pytest.raises(InputError, match=r"'n2' holds '1,234\.5'"):
        read(wide.assign(n2="1,234.5"))


def test_a_long_table_is_not_read_as_a_wide_one(read, long):
    with offers("long=('unit', 'VALUE')"):
        read(long)


def test_any_label_called_quality_chooses_neurons(read, long):
    table = long.assign(quality=long["unit"].map({"n0": "Noise", "n1": "mua"}).fillna("good"))
    assert read(table, **LONG).excluded == {"labelled noise": 1}
    assert list(read(table, quality="good", **LONG).neurons.index) == ["n2", "n3"]


def test_booleans_are_spikes(read, wide):
    fired = wide.assign(**(wide[NAMES] > 10))
    fired.to_csv("wide.csv", index=False)
    for table in fired, "wide.csv":
        assert_array_equal(read(table).activity, wide[NAMES] > 10)


def test_columns_without_a_name_are_counted(read, wide):
    wide.to_csv("wide.csv", header=[*wide.columns[:-2], "", ""])
    assert "2 columns with no name" in read("wide.csv").notes[-1]


def test_trial_numbers_restore_the_order_of_a_sorted_table(read, wide, long):
    for table, options in (long.sample(frac=1, random_state=0), LONG), (wide.sort_values("a"), {}):
        recording = read(table, **options)
        assert_array_equal(recording.activity, wide[recording.neurons.index])
        assert_array_equal(recording.samples, wide[["a", "b", "trial"]])


def test_an_array_beside_a_sorted_table_needs_its_order(read, wide):
    table = wide.sort_values(["a", "b"])
    trials = table[["a", "b", "trial"]]
    with offers("accept=['order']"):
        read(trials, wide[NAMES].to_numpy())
    assert_array_equal(read(trials, table[NAMES].to_numpy(), accept="order").activity, wide[NAMES])
    assert_array_equal(read(trials, table[NAMES]).activity, wide[NAMES])  # they share an index


def test_a_neuron_that_lacks_some_numbered_trials_shares_the_others(read, wide, long):
    recording = read(long[5:], **LONG)
    assert len(recording.parts) == 1
    assert_array_equal(recording.activity, wide[NAMES].assign(n0=wide["n0"][5:]))


def test_neurons_with_trials_of_their_own_keep_their_own_order(read, wide, long):
    recording = read(pd.concat([long[:72], long[72:][::-1]]).drop(columns="trial"), **LONG)
    first, second = (part.activity[0] for part in recording.parts)
    assert_array_equal(first, wide[NAMES[:3]])
    assert_array_equal(second, wide[["n3"]][::-1])
    assert np.isnan(recording.activity).sum() == 96


@pytest.mark.slow
def test_any_number_of_sessions_keep_their_order(read, wide):
    days = [
        wide.sample(frac=1, random_state=day).assign(trial=range(24), day=day) for day in range(80)
    ]
    recording = read(melted(pd.concat(days)).sample(frac=1, random_state=0), session="day", **LONG)
    assert len(recording.parts) == 80
    for part in recording.parts:
        names = recording.neurons.index[part.columns].str.removeprefix(f"{part.session}/")
        assert_array_equal(part.activity[0], days[int(part.session)][names])
        assert_array_equal(
            recording.design.variables[0].values[part.rows], days[int(part.session)]["a"]
        )


@pytest.mark.slow
def test_sessions_are_the_same_from_files_columns_and_arrays(read, wide):
    later = wide[:20].assign(n0=wide["n0"] + 50, n3=np.nan)
    wide.to_csv("mon.csv", index=False)
    as_saved = later.drop(columns="n3").rename(columns={"a": "A"}).astype(float)
    as_saved.to_csv("tue.csv", sep=";", decimal=",", index=False)
    both = pd.concat([wide.assign(day="mon"), later.assign(day="tue")], ignore_index=True)
    names = [f"mon/{name}" for name in NAMES] + [f"tue/{name}" for name in NAMES[:3]]
    expected = pd.concat([wide[NAMES].add_prefix("mon/"), later[NAMES].add_prefix("tue/")])[names]
    for recording, label in (
        (read(["mon.csv", "tue.csv"]), "session"),
        (read(both, session="day"), "day"),
        (read(melted(both), session="day", **LONG), "session"),
        (read(both[["a", "b", "day"]], both[NAMES], session="day"), "session"),
    ):
        order = recording.neurons.index.get_indexer(names)
        assert_array_equal(recording.activity[:, order], expected)
        assert recording.labels(label).iloc[order, 0].tolist() == ["mon"] * 4 + ["tue"] * 3
        assert recording.samples["session"].tolist() == ["mon"] * 24 + ["tue"] * 20
    assert_array_equal(read([wide, later], [wide[NAMES], later[NAMES[:3]]]).activity, expected)


def test_a_fault_in_one_of_several_files_names_its_own_row(read, wide):
    wide.to_csv("mon.csv", index=False)
    wide.assign(a=["oops", *wide["a"][1:]]).to_csv("tue.csv", index=False)
    with pytest.raises(InputError, match=r"row 2 of tue\.csv"):
        read(["mon.csv", "tue.csv"])
    with pytest.raises(InputError, match="one file twice"):
        read(["mon.csv", "./mon.csv"])
    with pytest.raises(InputError, match="2 tables, so give the activity of each"):
        read(["mon.csv", "tue.csv"], "a.npy")


@pytest.mark.parametrize("column", ["mouse", "Session ID", "day", "headstage"])
@pytest.mark.parametrize("numbered", [True, False])
@pytest.mark.slow
def test_stacked_recordings_are_refused_until_told_apart(read, wide, column, numbered):
    other = wide.assign(**wide[NAMES][::-1].reset_index(drop=True), **{column: 1})
    table = pd.concat([wide.assign(**{column: 0}), other])
    table = table if numbered else table.drop(columns="trial")
    for each, options in (table, {}), (melted(table), LONG):
        with offers(f"session={[column]}"):
            read(each, **options)
        assert len(read(each, session=column, **options).neurons) == 8
        same = read(each, ignore=[column, "trial"][: 1 + numbered], **options)
        assert same.activity.shape == (48, 4)


def test_an_arrays_table_is_asked_about_its_animals_too(read, wide):
    with offers("session=['animal']"):
        read(wide[["a", "b"]].assign(animal=["x", "y"] * 12), wide[NAMES].to_numpy())


def test_a_session_column_that_no_neuron_crosses_names_the_sessions(read, long):
    recording = read(long.assign(session=long["unit"] > "n1"), **LONG)
    assert recording.neurons["session"].to_dict() == dict(
        zip(NAMES, ["False"] * 2 + ["True"] * 2, strict=True)
    )


@pytest.mark.slow
def test_blocks_repeats_and_descriptions_of_the_condition_are_no_sessions(read, wide):
    restarted = wide.assign(block=wide["trial"] // 12, trial=wide["trial"] % 12)
    repeats = wide.assign(trial=wide.groupby(["a", "b"]).cumcount())
    ordered = wide.sort_values("a").drop(columns="trial")
    described = ordered.assign(side=ordered["a"].map({0: "left", 1: "right"}))
    for table in restarted, repeats, described:
        assert_array_equal(read(table).activity, table[NAMES])
        assert_array_equal(read(melted(table), **LONG).activity, table[NAMES])


def test_a_trial_with_several_rows_is_refused(read, wide, long):
    for table, options in (wide, {}), (long, LONG):
        with pytest.raises(InputError, match="trials repeat: 3 rows"):
            read(pd.concat([table, table[:3]]), **options)
    binned = pd.concat([wide.assign(n0=wide["n0"] + at, bin=at) for at in range(3)]).sort_index()
    with pytest.raises(InputError, match="differ in 'bin'"):
        read(binned)
    with offers("where=['bin=0']"):
        read(binned.drop(columns="trial"))
    assert_array_equal(read(binned, where="bin=0").activity, wide[NAMES])


@pytest.mark.parametrize(("copies", "levels"), [(120, 2), (119, 2), (12, 3), (60, 1000)])
def test_rows_that_were_pasted_twice_are_refused(read, copies, levels):
    table = noise(levels=levels)
    doubled = pd.concat([table, table[:copies]]).sample(frac=1, random_state=0)
    with offers("accept=['repeats']"):
        read(doubled)
    assert len(read(doubled, accept="repeats").samples) == 120 + copies


def test_even_a_single_neurons_doubled_rows_are_refused(read):
    with pytest.raises(InputError, match="Rows repeat"):
        read(pd.concat([noise(neurons=1)] * 2))


@pytest.mark.parametrize(("neurons", "mean"), [(1, 5), (5, 0.5), (30, 0.05), (300, 0.003)])
@pytest.mark.slow
def test_sparse_counts_repeat_by_chance(read, neurons, mean):
    table = noise(1000, neurons, mean)
    assert table.duplicated().sum() > 100
    assert len(read(table).samples) == 1000


def test_exact_activations_may_repeat(read):
    trials = noise(600, levels=10)[["a", "b"]]
    activity = np.tanh(trials.to_numpy() @ np.random.default_rng(0).normal(size=(2, 40)) / 9)
    assert_array_equal(read(trials, activity).activity, activity)


@pytest.mark.parametrize("code", [-999, 9999, -1])
@pytest.mark.slow
def test_a_code_in_the_activity_is_asked_about(read, wide, code):
    table = wide.assign(n1=[code, *wide["n1"][1:]])
    binned = np.dstack([table[NAMES], wide[NAMES]])
    for arguments, options in (
        ([table], {}),
        ([melted(table)], LONG),
        ([table, binned], {"axes": ["trials", "neurons", "time"]}),
    ):
        with offers(f"missing=[{code}]"):
            read(*arguments, **options)
        activity = read(*arguments, missing=[code], **options).activity
        assert np.argwhere(np.isnan(activity)).tolist() == [[0, 1]]


def test_a_code_for_a_missing_value_spares_true_counts(read, wide):
    recording = read(wide.assign(a=[9, *wide["a"][1:]], n2=9), missing=[9])
    assert (recording.rows_dropped, np.isnan(recording.activity).any()) == (1, False)
