import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from neuropriors.cli.main import main
from neuropriors.data.windows import Windows, count_spikes
from neuropriors.errors import InputError
from neuropriors.io.folders import in_batches
from neuropriors.io.signals import Spikes

TIME = {"align": "onset", "window": (0, 0.5)}


@given(
    st.lists(st.tuples(st.integers(-2, 300), st.integers(0, 60)), min_size=1),
    st.lists(st.integers(0, 60), min_size=1, max_size=5),
    st.integers(-5, 5),
    st.integers(1, 4),
    st.sampled_from([0, 86_400, 1.7e9]),
)
def test_counts_equal_those_made_in_whole_ticks(spikes, events, start, step, clock):
    clusters, ticks = np.array(spikes).T
    ids, batches = in_batches(clock + 0.1 * ticks, clusters)
    found = count_spikes(
        Spikes(name="", neurons=pd.DataFrame(index=ids), batches=batches),
        clock + np.array(events) / 10,
        Windows.of((start / 10, (start + 9) / 10), step / 10),
    )
    spans = [(start, start + 9), *((at, at + step) for at in range(start, start + 10 - step, step))]
    expected = [
        [
            [
                sum(c == unit and a <= t - event < b for c, t in spikes)
                for unit in sorted(set(clusters))
            ]
            for event in events
        ]
        for a, b in spans
    ]
    assert found.activity.tolist() == expected


def test_each_step_is_a_bin(read, lab):
    for loaded in (
        read(lab.trials, spikes=lab.trains, step=0.1, **TIME),
        read(lab.trials, lab.binned, bin_width=0.1, window=(0, 0.5), step=0.1),
    ):
        steps = [loaded.recording(window).activity for window in range(1, 6)]
        assert_array_equal(np.dstack(steps), lab.binned)


def test_trials_are_put_in_order_of_time_and_those_without_an_event_are_counted(read, lab):
    trials = lab.trials.assign(onset=lab.trials["onset"].mask(lab.trials.index < 2))
    loaded = read(trials.sort_values(["a", "b"]), spikes=lab.trains, **TIME)
    assert_array_equal(loaded.recording().activity, lab.binned[2:].sum(axis=2))
    assert (loaded.design.dropped, loaded.design.notes) == (
        2,
        ("'onset' is missing in 2 of the rows.",),
    )


def test_trials_after_the_recording_has_ended_are_not_silent_ones(read, lab):
    loaded = read(lab.trials, spikes=[train[train < 53] for train in lab.trains], **TIME)
    assert np.isnan(loaded.recording().activity).all(axis=1).tolist() == [False] * 20 + [True] * 4
    assert loaded.notes[0].startswith("4 trials run outside")


@pytest.mark.parametrize(
    ("events", "spikes", "options", "message"),
    [
        (lambda t: t + 5000, 1, {}, "The clocks overlap on only 0 of 24"),
        (lambda t: t * 30_000, 1, {}, "events seem to be in samples"),
        (lambda t: t, 30_000, {}, "spikes seem to be in samples"),
        (lambda t: t, 1000, {}, "spikes seem to be in samples"),
        (lambda t: t, 1, {"window": (0, 200)}, "0 to 200 s lies outside the recording"),
        (lambda t: t, 1, {"window": (0.2, 0.1)}, "a later stop"),
        (lambda t: t, 1, {"window": None}, "`align='onset'` and `window="),
        (lambda t: t, 1, {"align": "Onset_t"}, "Did you mean 'onset'"),
        (lambda t: t, 1, {"step": 0.6}, "fits 0 times"),
        (lambda t: t, 1, {"step": 1e-9}, "must fit 1 to 200"),
        (lambda t: t, 1, {"step": 0}, "`step` must be a positive number"),
        (lambda t: t, 1, {"quality": "good"}, "label from sorting"),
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
        read(lab.trials, lab.binned, **options)


def test_a_window_is_never_ignored(read, lab):
    with pytest.raises(InputError, match="need trials x neurons x time"):
        read(lab.trials, lab.binned[..., 0], window=(0, 1))
    with pytest.raises(InputError, match="need activity over time"):
        read(lab.trials.assign(n1=lab.binned[:, 0, 0]), window=(0, 1))


def test_the_command_follows_a_code_from_silent_to_modular_to_mixed(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("neuropriors.metrics.recorded_cinfom.SHUFFLED_NEURONS", 12)
    rng = np.random.default_rng(0)
    levels = rng.permutation([(0, 0), (0, 1), (1, 0), (1, 1)] * 30)
    pd.DataFrame(levels, columns=["a", "b"]).to_csv("trials.csv", index=False)
    tuning = np.dstack([np.zeros((120, 12)), np.tile(levels, 6), levels @ np.ones((2, 12))])
    np.savez("a.npz", counts=rng.poisson(5 + 12 * tuning), area=[r"$\V1$"] * 12)
    command = "measure --by area trials.csv --vars a b --activity a.npz --bin-width 0.1"
    assert main(f"{command} --window 0 0.3 --step 0.1 --json --out out".split()) == 0
    windows = json.loads(capsys.readouterr().out)["windows"]
    assert [(each["start"], each["stop"]) for each in windows] == [(0, 0.1), (0.1, 0.2), (0.2, 0.3)]
    scores = [each["groups"][r"$\V1$"]["score"] for each in windows]
    assert scores == [None, pytest.approx(1, abs=0.1), pytest.approx(0, abs=0.15)]
    table = pd.read_csv("out/windows.csv")
    assert table["score"][3::2].tolist() == pytest.approx(scores[1:])
    assert Path("out/windows.png").read_bytes().startswith(b"\x89PNG")
    assert main(f"{command} --window 0 0.1 --step 0.1".split()) == 0
    assert "0 0.1 all neurons none" in " ".join(capsys.readouterr().out.split())
