"""Windows, clocks and behaviour."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import neuropriors
from neuropriors.errors import InputError

TIME = {"align": "onset", "window": (0, 0.5)}
MIDDLE = {"align": "onset", "window": (0.1, 0.4)}
AXES = {"axes": ["trials", "neurons", "time"]}


@pytest.mark.slow
@given(
    st.lists(st.tuples(st.integers(-2, 300), st.integers(0, 60))),
    st.lists(st.integers(0, 60), min_size=4, max_size=4, unique=True).map(sorted),
    st.integers(-5, 5),
    st.integers(1, 4),
    st.sampled_from([0, 86_400, 1.7e9]),
)
def test_counts_equal_those_made_in_whole_ticks(spikes, events, start, step, clock):
    spikes = [*spikes, (0, -10), (0, 80)]
    units, ticks = np.array(spikes).T
    trials = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1] * 2, "at": clock + np.array(events) / 10})
    recording = neuropriors.load(
        trials,
        ["a", "b"],
        spikes={"time": clock + 0.1 * ticks, "unit": units},
        align="at",
        window=(start / 10, (start + 9) / 10),
        step=step / 10,
        accept="overlap",
    )
    spans = [(start, start + 9), *((at, at + step) for at in range(start, start + 10 - step, step))]
    expected = [
        [
            [
                sum(u == unit and a <= t - event < b for u, t in spikes)
                for unit in sorted(set(units))
            ]
            for event in events
        ]
        for a, b in spans
    ]
    assert recording.parts[0].activity.tolist() == expected


def test_each_step_is_a_bin(read, lab):
    for recording in (
        read(lab.trials, spikes=lab.trains, step=0.1, **TIME),
        read(lab.trials, lab.binned, bin_width=0.1, window=(0, 0.5), step=0.1),
    ):
        assert_array_equal(np.dstack([recording.activity_in(at) for at in range(1, 6)]), lab.binned)


def test_trials_are_put_in_order_of_time_and_those_without_an_event_are_counted(read, lab):
    trials = lab.trials.assign(onset=lab.trials["onset"].mask(lab.trials.index < 2))
    recording = read(trials.sort_values(["a", "b"]), spikes=lab.trains, **TIME)
    assert_array_equal(recording.activity, lab.binned[2:].sum(axis=2))
    assert_array_equal(recording.samples["onset"], trials["onset"][2:])
    assert recording.rows_dropped == 2


def test_trials_after_the_recording_has_ended_are_not_silent_ones(read, lab):
    recording = read(lab.trials, spikes=[train[train < 53] for train in lab.trains], **TIME)
    assert np.isnan(recording.activity).all(axis=1).tolist() == [False] * 20 + [True] * 4
    assert recording.notes[0].startswith("4 trials run outside")


def test_a_pause_in_the_recording_is_no_silence(read, lab):
    trains = [train[(train < 20) | (train > 42)] for train in lab.trains]
    frames = pd.DataFrame(lab.frames, np.arange(700) / 10).query("index < 20 or index > 42")
    for recording in read(lab.trials, spikes=trains, **TIME), read(lab.trials, frames, **TIME):
        is_lost = np.isnan(recording.activity).all(axis=1)
        assert_array_equal(is_lost, lab.trials["onset"].between(20, 42))
    # One neuron may well be silent for that long.
    assert not np.isnan(read(lab.trials, spikes=trains[:1], **TIME).activity).any()


@pytest.mark.parametrize(
    ("events", "spikes", "options", "message"),
    [
        (lambda t: t + 5000, 1, {}, "The clocks overlap on only 0 of 24"),
        (lambda t: t * 30_000, 1, {}, "events seem to be in samples"),
        (lambda t: t, 30_000, {}, "spikes seem to be in samples"),
        (lambda t: t, 1000, {}, "spikes seem to be in samples"),
        (lambda t: t * 1000, 1000, {}, "seem not to be seconds"),
        (lambda t: t, 1, {"window": (0, 200)}, "lies outside the recording"),
        (lambda t: t, 1, {"window": (0, 3)}, r"next trial's.*`accept=\['overlap'\]`"),
        (lambda t: t // 5 * 5, 1, {}, "times repeat"),
        (lambda t: t, 1, {"window": (0.2, 0.1)}, "a later stop"),
        (lambda t: t, 1, {"window": None}, "`align='onset'` and `window="),
        (lambda t: t, 1, {"align": "Onset_t"}, "Did you mean 'onset'"),
        (lambda t: t, 1, {"time": "onset"}, "only one of `align` and `time`"),
        (lambda t: t, 1, {"step": 0.6}, "fits 0 times"),
        (lambda t: t, 1, {"step": 1e-9}, "must fit 1 to 200"),
        (lambda t: t, 1, {"step": 0}, "`step` must be a positive number"),
        (lambda t: t, 1, {"quality": "good"}, "label from sorting"),
        (lambda t: t, 1, {"accept": "anything"}, "`accept` takes"),
        (lambda t: t, 1, {"axes": ["trails", "neurons"]}, "`axes` takes"),
    ],
)
def test_times_that_can_not_be_right_are_refused(read, lab, events, spikes, options, message):
    trials = lab.trials.assign(onset=events(lab.trials["onset"]))
    with pytest.raises(InputError, match=message):
        read(trials, spikes=[spikes * train for train in lab.trains], **TIME | options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bin_width": 0.1, "window": (0, 0.6)}, "5 bins run from 0 to 0.5 s"),
        ({"bin_width": 0.1, "window": (-0.1, 0.2)}, "is outside"),
        ({"bin_width": 0.1, "window": (0, 0.3), "step": 0.15}, "0.15 s would split a bin"),
        ({"window": (0, 0.3)}, "give the `bin_width`"),
        ({"bin_width": 0.1, "step": 0.1}, "give that as `window`"),
        ({"bin_width": 0.1, **TIME}, "leave `align` out"),
    ],
)
def test_a_window_must_be_made_of_the_arrays_bins(read, lab, options, message):
    with pytest.raises(InputError, match=message):
        read(lab.trials, lab.binned, **AXES, **options)


def test_a_window_is_never_ignored(read, lab):
    with pytest.raises(InputError, match="need trials x neurons x time"):
        read(lab.trials, lab.binned[..., 0], window=(0, 1))
    with pytest.raises(InputError, match="need activity over time"):
        read(lab.trials.assign(n1=lab.binned[:, 0, 0]), window=(0, 1))


def test_a_rounded_frame_time_is_refused_once_it_would_drift(read, lab):
    frames = np.repeat(lab.frames, 3, axis=0)
    with pytest.raises(InputError, match="`frame_rate=30`"):
        read(lab.trials, frames, bin_width=0.0333, **MIDDLE)
    for rate in {"frame_rate": 30}, {"bin_width": 1 / 30}, {"bin_width": 0.0333333334}:
        lab.check(read(lab.trials, frames, **rate, **MIDDLE), scale=3)


@pytest.fixture
def walk():
    """A minute of tracking at 10 Hz, in which 5 s were lost, and 3 neurons."""
    rng = np.random.default_rng(0)
    times = np.delete(100 + np.arange(600) / 10, range(200, 250))
    table = pd.DataFrame(rng.random((550, 3)), columns=["a", "b", "speed"]).assign(t=times)
    trains = [np.sort(rng.uniform(99, 161, 900)) for _ in range(3)]
    counts = np.array([(abs(train - times[:, None]) < 0.05).sum(axis=1) for train in trains]).T
    return table, trains, counts


def test_spikes_are_counted_about_each_sample_and_never_across_a_gap(read, walk):
    table, trains, counts = walk
    assert_array_equal(read(table, spikes=trains, time="t").activity, counts)
    assert_array_equal(read(table[::-1], spikes=trains, time="t").activity, counts)
    running = read(table, spikes=trains, time="t", where="speed>0.5")
    assert_array_equal(running.activity, counts[table["speed"] > 0.5])
    assert len(running.unfiltered_design().rows) == 550


def test_a_table_indexed_by_time_needs_no_time(read, walk):
    table, trains, counts = walk
    for index in table["t"], pd.to_timedelta(table["t"].to_numpy(), "s"), table["t"].to_numpy():
        recording = read(table[["a", "b"]].set_axis(index), spikes=trains)
        assert_array_equal(recording.activity, counts)
        assert_allclose(recording.samples.iloc[:, 0], table["t"])


def test_behaviour_beside_counts_or_slower_frames(read, walk):
    table, _, counts = walk
    assert_array_equal(read(table, counts, time="t").activity, counts)
    recording = read(table, pd.DataFrame(counts, table["t"] + 0.01)[::2], time="t")
    assert_array_equal(recording.activity, counts[::2])
    assert_array_equal(recording.samples["a"], table["a"][::2])


def test_a_position_in_an_array_file_is_one_variable(read, walk):
    table, _, counts = walk
    np.savez("a.npz", xy=table[["a", "b"]], speed=table["speed"], counts=counts)
    recording = neuropriors.load("a.npz", ["xy", "speed"])
    assert_array_equal(recording.design.variables[0].values, table[["a", "b"]])
    assert_array_equal(recording.activity, counts)


@pytest.mark.slow
class TestPynapple:
    @pytest.fixture
    def nap(self):
        return pytest.importorskip("pynapple")

    def test_spikes_with_their_labels(self, read, lab, nap):
        group = nap.TsGroup(dict(enumerate(map(nap.Ts, lab.trains))), metadata={"area": lab.areas})
        lab.check(read(lab.trials, spikes=group, **MIDDLE), by="area")
        lab.check(read(lab.trials, group, **MIDDLE))
        lab.check(read(lab.trials, spikes=group.to_tsd(), **MIDDLE))
        lab.check(read(lab.trials, spikes=[group[[0, 1]], group[[2, 3]]], **MIDDLE))
        lab.check(read(lab.trials, spikes=group[2], **MIDDLE), [2])
        amplitudes = [nap.Tsd(train, np.full(len(train), 55.5)) for train in lab.trains]
        lab.check(read(lab.trials, spikes=amplitudes, **MIDDLE))
        with pytest.raises(InputError, match="not units"):
            read(lab.trials, spikes=amplitudes[0], **MIDDLE)

    def test_trials_outside_the_time_support_were_not_recorded(self, read, lab, nap):
        support = nap.IntervalSet([0, 25], [20, 70])
        group = nap.TsGroup(dict(enumerate(map(nap.Ts, lab.trains))), time_support=support)
        frames = nap.TsdFrame(np.arange(700) / 10, lab.frames, time_support=support)
        for source in group, frames:
            is_lost = np.isnan(read(lab.trials, source, **TIME).activity).all(axis=1)
            assert_array_equal(is_lost, lab.trials["onset"].between(20, 25))

    def test_traces_are_on_their_own_clock(self, read, lab, nap):
        frames = nap.TsdFrame(5 + np.arange(650) / 10, lab.frames[50:], columns=list("wxyz"))
        frames.set_info(area=lab.areas)
        recording = lab.check(read(lab.trials, frames, **MIDDLE), scale=3, by="area")
        assert list(recording.neurons.index) == list("wxyz")
        lab.check(read(lab.trials, frames.as_dataframe(), bin_width=0.1, **MIDDLE), scale=3)
        lab.check(read(lab.trials, frames[:, 1], **MIDDLE), [1], scale=3)

    def test_intervals_are_trials(self, read, lab, nap):
        onsets = lab.trials["onset"].to_numpy()
        trials = nap.IntervalSet(onsets, onsets + 1, metadata=lab.trials[["a", "b"]])
        with pytest.raises(InputError, match="`align='start'`"):
            read(trials, spikes=lab.trains)
        lab.check(read(trials, spikes=lab.trains, align="start", window=(0.1, 0.4)))

    def test_behaviour(self, read, walk, nap):
        table, trains, counts = walk
        times = table["t"].to_numpy()
        frame = nap.TsdFrame(times, table[["a", "b"]].to_numpy(), columns=["a", "b"])
        apart = {"a": frame[:, 0], "b": nap.Tsd(times + 0.02, table["b"].to_numpy())}
        for trials in frame, apart:
            recording = read(trials, spikes=trains)
            assert_array_equal(recording.activity, counts)
            assert_array_equal(recording.samples[["a", "b"]], table[["a", "b"]])
        awake = frame.restrict(nap.IntervalSet([105.05, 130.05], [110.05, 140.05]))
        assert_array_equal(read(awake, spikes=trains).activity, counts[np.isin(times, awake.t)])
