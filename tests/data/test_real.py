"""Published recordings load to the counts that a few independent lines give."""

import h5py
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from neuropriors import load
from neuropriors.errors import InputError

pytestmark = pytest.mark.slow
CONTRASTS = ["contrast_left", "contrast_right"]


@pytest.fixture
def neural(shared):
    return shared / "data/neural"


def test_it_cortex_wide_long_and_as_arrays(neural):
    task, table = ["object", "position"], pd.read_csv(neural / "it_cortex_wide.csv")
    assert_array_equal(load(neural / "it_cortex_wide.csv", task).activity, table.filter(like="spk"))
    counts = np.load(neural / "it_cortex.npz")["counts"]
    assert_array_equal(load(neural / "it_cortex.npz", task, ":counts").activity, counts)
    recording = load(neural / "it_cortex_long.csv", task, long=("unit", "count"))
    table = pd.read_csv(neural / "it_cortex_long.csv")
    expected = table.pivot(index=["session", "trial"], columns="unit", values="count")
    assert_array_equal(recording.activity, expected[recording.neurons.index])


@pytest.mark.parametrize("number", [2, 13])
def test_steinmetzs_time_bins(neural, number):
    stored, stem = np.load(neural / f"steinmetz_{number}.npz"), f"{neural}/steinmetz_{number}"
    recording = load(f"{stem}.csv", CONTRASTS, f"{stem}.npz", bin_width=0.01, window=(0.08, 0.2))
    assert_array_equal(recording.activity, stored["spikes"][..., 8:20].sum(axis=2))
    assert_array_equal(recording.neurons["area"], stored["area"])


def test_steinmetzs_other_files(neural):
    for path in (neural / f"steinmetz_{number}.npz" for number in (10, 12, 14)):
        counts = np.atleast_3d(np.load(path)["spikes"]).sum(axis=2)
        assert_array_equal(load(path, ["left", "right"]).activity, counts)
    table = pd.read_parquet(path := neural / "steinmetz_visp.parquet")
    assert_array_equal(load(path, CONTRASTS).activity, table.drop(columns=CONTRASTS))
    table = pd.read_parquet(path := neural / "steinmetz_areas.parquet")
    recording = load(path, CONTRASTS, long=("unit", "count"), where="area=VISp")
    trains = table.query("area == 'VISp'").groupby("unit")["count"]
    for name, activity in zip(recording.neurons.index, recording.activity.T, strict=True):
        assert_array_equal(activity[~np.isnan(activity)], trains.get_group(name))


def test_every_session_of_the_two_step_task_keeps_its_order(neural):
    trials, counts = (
        pd.read_parquet(neural / f"twostep_{at}.parquet") for at in ("trials", "counts")
    )
    table = counts.merge(trials, on=["session", "trial"]).sample(frac=1, random_state=0)
    recording = load(
        table, ["q_chosen", "q_unchosen"], long=("unit", "n_choice"), session="session"
    )
    assert (len(recording.parts), len(recording.neurons)) == (counts["session"].nunique(), 661)
    assert recording.labels("monkey")["monkey"].nunique() == 2
    for part in recording.parts:
        own = counts[counts["session"] == part.session]
        expected = own.pivot(index="trial", columns="unit", values="n_choice")
        names = recording.neurons.index[part.columns].str.removeprefix(f"{part.session}/")
        assert_array_equal(part.activity[0], expected[names])


def test_the_open_field_and_the_linear_track(neural):
    field = np.load(neural / "open_field.npz")
    table = pd.DataFrame(field["xy_cm"], columns=["x", "y"]).assign(t=np.arange(5410) / 5)
    assert_array_equal(load(table, ["x", "y"], field["counts"], time="t").activity, field["counts"])
    track = np.load(neural / "linear_track.npz")
    recording, times = load(neural / "linear_track.npz", ["x", "y"], time="t"), track["t"]
    spikes = pd.DataFrame({"t": track["spike_times"], "unit": track["spike_unit"]}).sort_values("t")
    nearest = pd.merge_asof(
        spikes, pd.DataFrame({"t": times, "at": times}), on="t", direction="nearest", tolerance=0.02
    )
    # A spike just halfway between two samples may go to either, so compare whole seconds.
    found = pd.DataFrame(recording.activity, dtype=int).groupby(recording.samples["t"] // 1).sum()
    expected = pd.crosstab(nearest["at"] // 1, nearest["unit"])
    expected = expected.reindex(found.index, columns=range(31), fill_value=0)
    assert abs(found.to_numpy() - expected.to_numpy()).sum() < found.to_numpy().sum() / 200


@pytest.mark.parametrize("name", ["sub-anm372794_ses-20170621", "sub-anm372795_ses-20170716"])
def test_dandis_nwb_files(neural, name):
    path = neural / f"{name}.nwb"
    recording = load(path, ["type", "response"], align="start_time+cue_start_time", window=(0, 0.5))
    with h5py.File(path) as file:
        cues = file["intervals/trials/start_time"][:] + file["intervals/trials/cue_start_time"][:]
        trains = np.split(file["units/spike_times"][:], file["units/spike_times_index"][:-1])
    lags = [(train - cues[:, None]).round(9) for train in trains]
    expected = np.column_stack([((lag >= 0) & (lag < 0.5)).sum(axis=1) for lag in lags])
    is_seen = ~np.isnan(recording.activity)
    assert_array_equal(recording.activity[is_seen], expected[is_seen])
    assert not expected[~is_seen].any()


def test_its_three_layouts_score_alike_and_its_controls_get_no_score(neural):
    task, arrays = ["object", "position"], neural / "it_cortex.npz"
    # Only the long table has the order of the trials. The others are sorted by condition.
    with pytest.raises(InputError, match="interleaved=True"):
        load(arrays, task, ":counts").measure()
    layouts = [
        load(arrays, task, ":counts").measure(interleaved=True),
        load(neural / "it_cortex_wide.csv", task).measure(interleaved=True),
        load(neural / "it_cortex_long.csv", task, long=("unit", "count")).measure(),
    ]
    assert np.ptp([layout.score for layout in layouts]) < 0.04
    assert all(0.43 < layout.score < 0.57 for layout in layouts)
    assert [layout.neurons_total for layout in layouts] == [132] * 3
    assert load(arrays, task, ":baseline").measure(interleaved=True).score is None
    stored = np.load(arrays)
    shuffled = pd.DataFrame({name: stored[name] for name in task}).sample(frac=1, random_state=0)
    assert load(shuffled, task, stored["counts"]).measure().score is None
