"""What a recording shows of itself, and what it gives the analysis."""

import inspect
import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import neuropriors
from neuropriors.errors import InputError

NAMES = ["n0", "n1", "n2", "n3"]
LONG = {"long": ("unit", "count")}


@pytest.fixture
def wide(lab):
    counts = pd.DataFrame(lab.binned.sum(axis=2), columns=NAMES)
    return lab.trials[["a", "b"]].assign(trial=range(24)).join(counts)


@pytest.fixture
def long(wide):
    return wide.melt(["a", "b", "trial"], var_name="unit", value_name="count")


def test_it_shows_what_was_read_with_the_users_text_as_text(read, wide):
    recording = read(wide.assign(b=wide["b"].map({0: "<b>", 1: r"$\y$"})), where="trial>=4")
    assert isinstance(recording, neuropriors.Recording)
    assert all(fact in repr(recording) for fact in ("20 trials", "4 neurons", "'<b>'", "20 of 24"))
    assert "&lt;b&gt;" in recording._repr_html_()
    assert "'<b>'" not in recording._repr_html_()


@pytest.mark.slow
def test_its_figure_has_each_neuron_on_its_own_sessions_trials(read, wide, tmp_path):
    table = wide.assign(day=wide["trial"] // 12, b=wide["b"].map({0: "l", 1: r"$\y$"}))
    recording = read(table, session="day")
    image = recording.plot("a.png").axes[2].images[0].get_array()
    assert_array_equal(image.mask, np.isnan(recording.activity).T)
    assert np.corrcoef(image[0, :12], wide["n0"][:12])[0, 1] == pytest.approx(1)
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_it_keeps_its_options_and_files(read, wide):
    wide.to_csv("trials.csv")
    np.savez("a.npz", counts=wide[NAMES])
    recording = read("trials.csv", "a.npz:counts", circular={"a": 4})
    assert list(map(str, recording.files)) == ["trials.csv", "a.npz"]
    assert set(recording.options) == set(inspect.signature(neuropriors.load).parameters)
    assert (
        json.loads(json.dumps(read(wide, wide[NAMES]).options))["trials"] == "<DataFrame (24, 7)>"
    )


def test_labels_by_name_and_by_value(read, wide, long):
    labels = pd.DataFrame({"area": ["V1", "V1", "M2", "M2"], "layer": [4.0, 5, 5, None]}, NAMES)
    long.join(labels.astype({"layer": "Int8"}), on="unit").to_csv("long.csv", index=False)
    for found in (
        read("long.csv", **LONG).labels(["area", "layer"]),
        read(long, **LONG).labels(labels),
        read(wide, wide[NAMES]).labels(labels[::-1]),
        read(wide).labels({name: column.tolist() for name, column in labels.items()}),
    ):
        assert found.to_numpy().tolist() == [["V1", "4"], ["V1", "5"], ["M2", "5"], ["M2", ""]]
    for by, message in (
        (labels["area"][1:], "must hold each neuron once"),
        (["V1"] * 3, "each of the 4 neurons"),
        ("a", "several values of 'a'"),
        ("area", "no label 'area'"),
    ):
        with pytest.raises(InputError, match=message):
            read(wide).labels(by)


def test_a_columns_label_follows_it_into_its_sessions(read, wide):
    day = np.repeat(["mon", "tue"], 12)
    activity = np.where((day == "mon")[:, None] == [False, True, False, True], wide[NAMES], np.nan)
    recording = read(wide.assign(day=day), activity, session="day")
    labels = recording.labels(list("wxyz"))["group"].to_dict()
    assert labels == {"tue/0": "w", "mon/1": "x", "tue/2": "y", "mon/3": "z"}
    assert_array_equal(recording.activity, activity)


def test_a_series_labels_nameless_neurons_by_position_unless_it_was_reordered(read, wide):
    recording = read(wide, wide[NAMES].to_numpy())
    assert recording.labels(pd.Series(list("wxyz"), [0, 2, 5, 6]))["group"].tolist() == list("wxyz")
    with pytest.raises(InputError, match="different orders"):
        recording.labels(pd.Series(list("wxyz"))[::-1])


def test_any_column_can_be_analysed_later(read, wide, long):
    speed = pd.Series(np.sqrt(np.arange(24) * 7 % 24)).mask(wide["trial"] == 0)
    for table, options in (wide, {}), (long, LONG):
        table = table.assign(speed=table["trial"].map(speed)).sample(frac=1, random_state=0)
        recording = read(table, **options).complete(["Speed"])
        assert (recording.rows_used, recording.rows_dropped) == (23 * (n := len(table) // 24), n)
        assert_array_equal(recording.variables_of(["speed"])[0].values, speed[1:])
        assert_array_equal(recording.activity, wide[recording.neurons.index][1:])
        assert_array_equal(recording.design_of(["a", "speed"]).variables[0].values, wide["a"][1:])


def test_a_later_variable_may_have_several_columns(read, wide):
    table = wide.assign(x=wide["trial"] % 5, y=(wide["trial"] % 7).mask(wide["trial"] == 0))
    recording = read(table, neurons="n*")
    (place,) = recording.complete(["place=x,y", "y"]).variables_of(["place=x,y"])
    assert_array_equal(place.values, table[["x", "y"]][1:])
    with pytest.raises(InputError, match="'y' is missing in 1 of the rows"):
        recording.variables_of(["y"])


def test_a_column_that_differs_between_neurons_is_no_trials(read, long):
    recording = read(long.assign(baseline=np.arange(96) * 7 % 11), **LONG)
    assert list(recording.samples) == ["a", "b", "trial"]
    with pytest.raises(InputError, match="differs between neurons"):
        recording.variables_of(["baseline"])


def test_some_samples_keep_just_their_sessions_neurons(read, wide):
    recording = read(wide.assign(day=wide["trial"] // 12), session="day")
    later = recording.take(recording.samples["trial"].to_numpy() > 14)
    assert list(later.neurons.index) == [f"1/{name}" for name in NAMES]
    assert_array_equal(later.activity, wide[NAMES][15:])
    assert_array_equal(later.samples[["a", "b"]], wide[["a", "b"]][15:])


def test_the_design_before_where_counts_each_trial_once(read, long):
    recording = read(long[3:], where="trial<12", **LONG)
    assert recording.unfiltered_design().counts.tolist() == [6] * 4
    assert recording.unfiltered_design("trial>=4").counts.sum() == 20


def test_the_design_before_where_has_the_trials_of_every_task_and_session(read, long):
    later = long.assign(count=long["count"][::-1].to_numpy())
    tasks = pd.concat([long.assign(task="x"), later.assign(task="y")])
    assert read(tasks, **LONG).unfiltered_design("task=y").counts.sum() == 24
    days = pd.concat([long.assign(session=1), later.assign(session=2, unit=later["unit"] + "b")])
    for tables in days, [long, later]:
        assert read(tables, **LONG).unfiltered_design().counts.sum() == 48
