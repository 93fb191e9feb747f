"""Sessions, labels and the order of trials."""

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
    return wide.melt(["a", "b", "trial"], var_name="unit", value_name="count")


def test_trial_numbers_restore_the_order_of_a_sorted_table(read, wide, long):
    for loaded in read(long.sample(frac=1, random_state=0), **LONG), read(wide.sort_values("a")):
        assert_array_equal(loaded.recording().activity, wide[NAMES])
        assert_array_equal(loaded.recording().condition, 2 * wide["a"] + wide["b"])


def test_neurons_with_trials_of_their_own_keep_their_own_order(read, wide, long):
    table = pd.concat([long[:72], long[72:][::-1]]).drop(columns="trial")
    recording = read(table, **LONG).recording()
    assert_array_equal(recording.activity[:24, :3], wide[NAMES[:3]])
    assert_array_equal(recording.activity[24:, 3], wide["n3"][::-1])
    assert np.isnan(recording.activity).sum() == 96
    assert (recording.in_order, recording.counts.tolist()) == (True, [6] * 4)


def test_too_many_orders_are_packed_by_condition(read, long, monkeypatch):
    monkeypatch.setattr("neuropriors.data.blocks.MAX_TRIALS", 50)
    table = long.drop(columns="trial").sample(frac=1, random_state=0)
    recording = read(table, **LONG).recording()
    sums = (
        pd.DataFrame(recording.activity, columns=recording.neurons)
        .groupby(recording.condition)
        .sum()
    )
    assert_array_equal(sums[NAMES], long.pivot_table("count", ["a", "b"], "unit", "sum"))
    assert (recording.in_order, len(recording.activity)) == (False, 24)


def test_sessions_are_the_same_from_files_columns_and_arrays(read, wide, long):
    later = wide[:20].assign(n0=wide["n0"] + 50, n3=np.nan)
    wide.to_csv("mon.csv", index=False)
    later.drop(columns="n3").rename(columns={"a": "A"}).astype(float).to_csv(
        "tue.csv", sep=";", decimal=",", index=False
    )
    both = pd.concat([wide.assign(day="mon"), later.assign(day="tue")], ignore_index=True)
    melted = both.melt(["a", "b", "trial", "day"], var_name="unit", value_name="count").dropna()
    first, *others = (
        loaded.recording()
        for loaded in (
            read(["mon.csv", "tue.csv"], by="session"),
            read(both, session="day", by="day"),
            read(melted, session="day", by="session", **LONG),
            read(both[["a", "b", "day"]], both[NAMES], session="day", by="session"),
        )
    )
    assert first.neurons == [f"mon/{n}" for n in NAMES] + [f"tue/{n}" for n in NAMES[:3]]
    assert first.sessions == first.groups == ["mon"] * 4 + ["tue"] * 3
    assert_array_equal(first.activity[24:, 4:], later[NAMES[:3]])
    assert first.counts.sum() == 44
    for other in others:
        assert (other.neurons, other.sessions, other.groups) == (
            first.neurons,
            first.sessions,
            first.groups,
        )
        assert_array_equal(other.activity, first.activity)
    listed = read([wide, later], [wide[NAMES], later[NAMES[:3]]]).recording()
    assert_array_equal(listed.activity, first.activity)


def test_a_fault_in_one_of_several_files_names_its_own_row(read, wide):
    wide.to_csv("mon.csv", index=False)
    wide.assign(a=["oops", *wide["a"][1:]]).to_csv("tue.csv", index=False)
    with pytest.raises(InputError, match=r"row 2 of tue\.csv"):
        read(["mon.csv", "tue.csv"])
    with pytest.raises(InputError, match="one file twice"):
        read(["mon.csv", "./mon.csv"])
    with pytest.raises(InputError, match="2 tables, so give the activity of each"):
        read(["mon.csv", "tue.csv"], "a.npy")


@pytest.mark.parametrize("column", ["probe", "Session ID", "headstage"])
def test_names_that_start_again_are_refused_until_told_apart(read, long, column):
    table = pd.concat(
        [long.assign(**{column: 0}), long.assign(**{column: 1}, count=long["count"][::-1].array)]
    )
    with pytest.raises(InputError, match=f"`session=\\['{column}'\\]`"):
        read(table, **LONG)
    assert len(read(table, session=column, **LONG).recording().neurons) == 8
    assert len(read(table, ignore=[column, "trial"], **LONG).recording().neurons) == 4


def test_a_neuron_that_may_have_been_followed_is_merged_with_a_word(read, long):
    assert "scored as one" in read(long.assign(day=long["trial"] // 12), **LONG).notes[0]
    restarted = long.assign(block=long["trial"] // 12, trial=long["trial"] % 12)
    assert "differ in 'block'" in read(restarted, **LONG).notes[0]
    repeats = long.assign(trial=long.groupby(["unit", "a", "b"]).cumcount())
    assert read(repeats, **LONG).notes == []


def test_doubled_rows_are_refused_or_pointed_out(read, wide, long):
    with pytest.raises(InputError, match="which neuron 'n0' has had already"):
        read(pd.concat([long, long[:3]]), **LONG)
    for table, options in (long, LONG), (wide, {}):
        notes = read(pd.concat([table] * 2).drop(columns="trial"), **options).notes
        assert "Every trial is there 2 times over" in notes[0]


def test_by_takes_several_labels(read, wide, long):
    labels = pd.DataFrame({"area": ["V1", "V1", "M2", "M2"], "layer": [4.0, 5, 5, None]}, NAMES)
    long.join(labels.astype({"layer": "Int8"}), on="unit").to_csv("long.csv", index=False)
    for loaded in (
        read("long.csv", by=["area", "layer"], **LONG),
        read(long, by=labels, **LONG),
        read(wide, wide[NAMES], by=labels[::-1]),
        read(wide, by={name: column.tolist() for name, column in labels.items()}),
    ):
        assert loaded.recording().groups == ["V1 / 4", "V1 / 5", "M2 / 5", "M2 / "]
    with pytest.raises(InputError, match="must hold each neuron once"):
        read(wide, by=labels["area"][1:])
    with pytest.raises(InputError, match="each of the 4 neurons"):
        read(wide, wide[NAMES], by=["V1"] * 3)


def test_a_columns_label_follows_it_into_its_sessions(read, wide):
    day = np.repeat(["mon", "tue"], 12)
    activity = np.where((day == "mon")[:, None] == [False, True, False, True], wide[NAMES], np.nan)
    recording = read(wide.assign(day=day), activity, session="day", by=list("wxyz")).recording()
    labels = dict(zip(recording.neurons, recording.groups, strict=True))
    assert labels == {"tue/0": "w", "mon/1": "x", "tue/2": "y", "mon/3": "z"}


def test_a_series_labels_nameless_neurons_by_position_unless_it_was_reordered(read, wide):
    activity = wide[NAMES].to_numpy()
    kept = pd.Series(list("wxyz"), [0, 2, 5, 6])
    assert read(wide, activity, by=kept).recording().groups == list("wxyz")
    with pytest.raises(InputError, match="different orders"):
        read(wide, activity, by=pd.Series(list("wxyz"))[::-1])


def test_a_code_for_a_missing_value_spares_true_counts(read, wide):
    table = wide.assign(
        a=[9, *wide["a"][1:]], n1=[0, -999, *wide["n1"][2:]], n2=9 + wide["a"] * wide["n2"]
    )
    activity = read(table, missing=[9, -999]).recording().activity
    assert np.argwhere(np.isnan(activity)).tolist() == [[0, 1]]


def test_booleans_are_spikes_unless_they_flag_the_trials(read, wide):
    fired = wide.assign(**(wide[NAMES] > 10))
    fired.to_csv("wide.csv", index=False)
    for table in fired, "wide.csv":
        assert_array_equal(read(table).recording().activity, wide[NAMES] > 10)
    assert read(wide.assign(is_2afc=fired["n0"])).recording().neurons == NAMES


def test_columns_without_a_name_are_counted(read, wide):
    wide.to_csv("wide.csv", header=[*wide.columns[:-2], "", ""])
    assert "2 columns with no name" in read("wide.csv").notes[-1]


def test_covariates_follow_their_trials_and_are_no_neurons(read, wide, long):
    speed = pd.Series(np.sqrt(np.arange(24) * 7 % 24)).mask(wide["trial"] == 0)
    for table, options in (wide, {}), (long, LONG):
        table = table.assign(v1=table["trial"].map(speed)).sample(frac=1, random_state=0)
        recording = read(table, covariates="v1", **options).recording()
        assert_array_equal(recording.covariates["v1"], speed[1:])
        assert_array_equal(recording.activity, wide[NAMES][1:])
