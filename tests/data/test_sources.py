"""A recording gives the same activity however it is stored."""

from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import savemat

import neuropriors
from neuropriors.errors import InputError

TIME = {"align": "onset", "window": (0.1, 0.4)}
BINS = {"bin_width": 0.1, "window": (0.1, 0.4)}


def assert_same(loaded, lab, neurons=slice(None), scale=1):
    recording = loaded.recording()
    assert_allclose(scale * recording.activity, lab.binned[:, neurons, 1:4].sum(axis=2), atol=1e-9)
    assert_array_equal(recording.condition, 2 * lab.trials["a"] + lab.trials["b"])
    assert recording.groups in (None, np.array(lab.areas)[neurons].tolist())
    return recording


def frames_of(lab):
    """The bins as frames x neurons of one long recording."""
    frames = np.zeros((700, 4))
    starts = (10 * lab.trials["onset"]).round().astype(int).to_numpy()
    frames[starts[:, None] + np.arange(5)] = lab.binned.swapaxes(1, 2)
    return frames


def add_imaging(nwb, frames, names):
    from pynwb.ophys import Fluorescence, ImageSegmentation, OpticalChannel

    plane = nwb.create_imaging_plane(
        name="plane",
        optical_channel=OpticalChannel(name="g", description="g", emission_lambda=510.0),
        description="plane",
        device=nwb.devices["probe"],
        excitation_lambda=920.0,
        indicator="GCaMP",
        location="V1",
    )
    module = nwb.create_processing_module("ophys", "ophys")
    module.add([segmentation := ImageSegmentation(), responses := Fluorescence()])
    rois = segmentation.create_plane_segmentation(description="rois", imaging_plane=plane)
    rois.add_column("iscell", "iscell")
    for is_cell in 1.0, 0.0, 1.0, 1.0:
        rois.add_roi(pixel_mask=[(0, 0, 1.0)], iscell=[is_cell, 0.5])
    for name in names:
        region = rois.create_roi_table_region("all", region=[0, 1, 2, 3])
        responses.create_roi_response_series(
            name=name, data=frames[50:], rois=region, unit="a.u.", rate=10.0, starting_time=5.0
        )


def test_an_nwb_file_needs_nothing_else(read, lab):
    path = lab.nwb("s.nwb", lab.trials, lab.trains, lab.areas)
    recording = assert_same(read(path, by="location", **TIME), lab)
    assert (recording.neurons, recording.groups) == (["100", "101", "102", "103"], lab.areas)
    assert neuropriors.predict(path, ["a", "b"]).trials_used == 24
    with pytest.raises(InputError, match=r"no label 'locaton'.* Did you mean 'location'"):
        read(path, by="locaton", **TIME)


def test_nwbs_observed_intervals_invalid_times_and_quality(read, lab):
    onsets = lab.trials["onset"]
    observed = [
        [[0.0, 21.3], [21.3, 99.0]],
        [[onsets[3] + 0.1, onsets[9] + 0.3]],
        [[onset, onset + 0.4] for onset in onsets],
        [[0.0, 99.0]],
    ]
    path = lab.nwb(
        "s.nwb",
        lab.trials,
        lab.trains,
        lab.areas,
        lambda nwb: nwb.add_invalid_time_interval(onsets[20] + 0.35, onsets[21] + 0.1),
        obs_intervals=observed,
        quality=["good", "good", "mua", "noise"],
    )
    loaded = read(path, **TIME, step=0.1)
    is_seen = ~np.isnan(loaded.recording().activity)
    assert (is_seen.sum(axis=0).tolist(), loaded.excluded) == ([23, 6, 23], {"labelled noise": 1})
    assert (~np.isnan(loaded.recording(1).activity)).sum(axis=0).tolist() == [24, 7, 24]


def test_nwb_leaves_raw_data_unread(read, lab, monkeypatch):
    from pynwb import TimeSeries

    raw = TimeSeries(name="raw", data=np.ones(999), unit="V", rate=1.0)
    lab.nwb("s.nwb", lab.trials, lab.trains, lab.areas, lambda nwb: nwb.add_acquisition(raw))
    names, get = set(), h5py.Dataset.__getitem__
    monkeypatch.setattr(
        h5py.Dataset, "__getitem__", lambda *a, **k: names.add(a[0].name) or get(*a, **k)
    )
    read("s.nwb", **TIME)
    assert "/units/spike_times" in names
    assert "/acquisition/raw/data" not in names


def test_nwb_fluorescence_is_averaged_and_never_chosen_among_others(read, lab):
    lab.nwb("one.nwb", lab.trials, then=lambda nwb: add_imaging(nwb, frames_of(lab), ["F"]))
    assert_same(read("one.nwb", **TIME), lab, [0, 2, 3], scale=3)
    lab.nwb("two.nwb", lab.trials, then=lambda nwb: add_imaging(nwb, frames_of(lab), ["F", "Fneu"]))
    with pytest.raises(InputError, match="ophys/Fluorescence/F, ophys/Fluorescence/Fneu"):
        read("two.nwb", **TIME)
    assert_same(read("two.nwb", ":F", **TIME), lab, [0, 2, 3], scale=3)


def test_an_nwb_file_that_lacks_something_lists_what_it_holds(read, lab):
    lab.nwb("a.nwb", None, lab.trains, lab.areas, lambda nwb: nwb.add_epoch(0.0, 1.0))
    with pytest.raises(InputError, match=r"no trials. It holds intervals \(epochs\); activity"):
        read("a.nwb", **TIME)
    with pytest.raises(InputError, match=r"no units .* It holds intervals \(trials\)"):
        read(lab.nwb("b.nwb", lab.trials), **TIME)
    assert_same(read("b.nwb", "a.nwb", **TIME), lab)


def test_a_phy_folder_with_its_labels_and_without_running_it(read, lab, monkeypatch):
    monkeypatch.setattr("neuropriors.io.folders.BATCH", 7)
    labels = {"area": lab.areas, "KSLabel": ["mua"] * 4, "group": ["good", "noise", None, "mua"]}
    folder = lab.phy("phy", lab.trains, **labels)
    loaded = read(lab.trials, spikes=folder, by="area", **TIME)
    assert assert_same(loaded, lab, [0, 2, 3]).neurons == ["0", "6", "9"]
    assert loaded.notes == ["Neurons that were not scored: 1 labelled noise."]
    assert_same(read(lab.trials, spikes=folder, quality=["Good", "mua"], **TIME), lab, [0, 3])
    assert not Path("ran").exists()
    with pytest.raises(InputError, match="No neuron is left: 1 labelled good"):
        read(lab.trials, spikes=folder, quality="god", **TIME)
    (folder / "params.py").write_text("sample_rate = 3 * 10000\n")
    with pytest.raises(InputError, match="no sample rate as a plain number"):
        read(lab.trials, spikes=folder, **TIME)


def test_two_probes_share_their_trials_and_keep_their_units_apart(read, lab):
    probes = [lab.phy("left/ks", lab.trains[:2]), lab.phy("right/ks", lab.trains[2:])]
    recording = assert_same(read(lab.trials, spikes=probes, **TIME), lab)
    assert (recording.neurons, recording.sessions) == (
        ["left/0", "left/3", "right/0", "right/3"],
        None,
    )
    with pytest.raises(InputError, match="one source twice"):
        read(lab.trials, spikes=["left/ks", "./left/ks/"], **TIME)
    with pytest.raises(InputError, match="Name the folders inside it that do: left/ks"):
        read(lab.trials, spikes="left", **TIME)


def test_alf_files(read, lab):
    Path("alf").mkdir()
    arrays = {
        "spikes.times": np.concatenate(lab.trains),
        "spikes.clusters": np.repeat([0, 1, 2, 4], list(map(len, lab.trains))),
        "clusters.channels": [2, 2, 0, 0, 1],
        "clusters.uuids": np.array([None] * 5),
        "channels.acronym": ["M2", "CA1", "V1"],
        **{f"_ibl_trials.{name}": column for name, column in lab.trials.items()},
    }
    for name, array in arrays.items():
        np.save(f"alf/{name}.npy", array)
    metrics = pd.DataFrame({"cluster_id": range(5), "label": [1, 2 / 3, 1, 0, 1]})
    metrics.to_parquet("alf/clusters.metrics.pqt")
    assert assert_same(read("alf", spikes="alf", by="acronym", **TIME), lab).groups == lab.areas
    assert_same(read(lab.trials, spikes="alf", quality="good", **TIME), lab, [0, 2, 3])


def test_a_suite2p_folder(read, lab):
    (plane := Path("suite2p/plane0")).mkdir(parents=True)
    frames, neuropil = frames_of(lab).T, np.random.default_rng(0).random((4, 700))
    arrays = {"F": frames + 0.7 * neuropil, "Fneu": neuropil, "spks": 3 * frames, "ops": {"fs": 10}}
    for name, array in (arrays | {"iscell": [[1, 0.9], [1, 0.2], [0, 0.9], [1, 0.9]]}).items():
        np.save(plane / name, array)
    loaded = read(lab.trials, "suite2p", bin_width=0.1, **TIME)
    assert_same(loaded, lab, [0, 1, 3], scale=3)
    assert loaded.excluded == {"labelled not a cell": 1}
    assert_same(read(lab.trials, f"{plane}:spks", bin_width=0.1, **TIME), lab, [0, 1, 3])
    with pytest.raises(InputError, match="to the next as `bin_width`"):
        read(lab.trials, "suite2p", **TIME)


def test_structs_cells_and_groups_in_every_kind_of_array_file(read, lab):
    cells = np.array(lab.areas, dtype=object)
    savemat("v5.mat", {"rec": {"counts": lab.binned, "area": cells}}, do_compression=True)
    lab.matlab("v73.mat", {"rec": {"counts": lab.binned.transpose(1, 2, 0), "area": lab.areas}})
    with h5py.File("a.h5", "w") as file:
        file["rec/counts"], file["rec/area"], file["eye"] = lab.binned, lab.areas, np.ones((9, 2))
    for name in "v5.mat", "v73.mat", "a.h5":
        loaded = read(lab.trials, name, by="area", **BINS)
        assert assert_same(loaded, lab).groups == lab.areas
        assert loaded.notes[0] == f"The activity is {name}:rec.counts."
        assert_same(read(lab.trials, f"{name}:rec/counts", **BINS), lab)
    savemat("v4.mat", {"counts": lab.binned[..., 1:4].sum(axis=2) * 1.0}, format="4")
    assert_same(read(lab.trials, "v4.mat"), lab)


def test_two_arrays_that_fit_are_never_chosen_between(read, lab):
    savemat("a.mat", {"data": {"spikes": lab.binned[..., 0]}, "eye": np.ones((24, 2))})
    with pytest.raises(InputError, match=r"data.spikes \(24, 4\), eye \(24, 2\)"):
        read(lab.trials, "a.mat")


def test_one_matlab_file_with_trials_and_a_cell_of_spike_times(read, lab):
    trials = {name: column.to_numpy(float) for name, column in lab.trials.items()}
    lab.matlab("a.mat", {"trials": trials, "units": {"times": lab.trains, "area": lab.areas}})
    assert assert_same(read("a.mat", by="area", **TIME), lab).groups == lab.areas


def test_arrays_and_spike_times_in_memory(read, lab):
    assert_same(read(lab.trials, lab.binned, by=lab.areas, **BINS), lab)
    assert_same(read(lab.trials, lab.binned[..., 1:4]), lab)
    assert_same(read(lab.trials, [[*train[::-1], np.nan] for train in lab.trains], **TIME), lab)
    assert_same(read(lab.trials, frames_of(lab).T, bin_width=0.1, **TIME), lab, scale=3)
    named = dict(zip("wxyz", lab.trains, strict=True))
    by = pd.Series(lab.areas, list("wxyz"))[::-1]
    assert assert_same(read(lab.trials, spikes=named, by=by, **TIME), lab).groups == lab.areas


def test_slow_neurons_are_left_out_and_counted(read, lab):
    trains = [*lab.trains, np.array([20.0, 30.0]), np.array([])]
    loaded = read(lab.trials, spikes=trains, min_rate=0.5, **TIME)
    assert_same(loaded, lab)
    assert loaded.excluded == {"under 0.5 spikes a second": 2}
    binned = np.concatenate([lab.binned, lab.binned[:, :1] > 4], axis=1)
    assert_same(read(lab.trials, binned, min_rate=5, **BINS), lab)


@pytest.mark.parametrize("name", ["s.nwb", "a.h5", "a.mat", "phy/spike_times.npy"])
def test_a_truncated_file_is_named(read, lab, name):
    lab.phy("phy", lab.trains)
    lab.matlab("a.mat", {"counts": lab.binned})
    lab.matlab("a.h5", {"counts": lab.binned})
    if name == "s.nwb":
        lab.nwb(name, lab.trials, lab.trains, lab.areas)
    Path(name).write_bytes(Path(name).read_bytes()[:-500])
    with pytest.raises(InputError, match=f"{name} is damaged or cut short"):
        read(lab.trials, name.removesuffix("/spike_times.npy"), **TIME)


def test_an_array_that_unpacks_past_the_limit_is_refused_unread(read, lab, monkeypatch):
    for module in "array_files", "matlab":
        monkeypatch.setattr(f"neuropriors.io.{module}.MAX_ARRAY_BYTES", 10**5)
    arrays = {"small": lab.binned, "big": np.zeros((24, 4, 500))}
    np.savez_compressed("a.npz", **arrays)
    savemat("v5.mat", arrays, do_compression=True)
    for name in "a.npz", "v5.mat", lab.matlab("v73.mat", arrays):
        assert_same(read(lab.trials, f"{name}:small", **BINS), lab)
        with pytest.raises(InputError, match="when unpacked, and the limit is 100,000"):
            read(lab.trials, f"{name}:big", **BINS)


def test_a_real_recording_gives_the_same_counts_in_each_format(read, lab, shared):
    stored = np.load(shared / "data/neural/steinmetz_13.npz")
    binned, areas = stored["spikes"][:, ::8], stored["area"][::8]
    trials = (
        pd.read_csv(shared / "data/neural/steinmetz_13.csv")
        .iloc[:, :2]
        .set_axis(["a", "b"], axis=1)
    )
    trials["onset"] = 3.7 * np.arange(1, len(trials) + 1)
    has_spikes = binned.any(axis=(0, 2))
    binned, areas = binned[:, has_spikes], areas[has_spikes].tolist()
    trains, window = lab.spike_times(binned, trials["onset"], 0.01), {"window": (0.08, 0.2)}
    matlab = lab.matlab("s.mat", {"spikes": binned, "area": areas})
    for loaded in (
        read(lab.nwb("s.nwb", trials, trains, areas), by="location", align="start_time", **window),
        read(trials, spikes=lab.phy("phy", trains, area=areas), by="area", align="onset", **window),
        read(trials, matlab, by="area", bin_width=0.01, **window),
    ):
        assert_array_equal(loaded.recording().activity, binned[..., 8:20].sum(axis=2))
        assert loaded.recording().groups == areas
